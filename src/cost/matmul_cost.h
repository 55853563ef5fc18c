// The cycles that a matmul takes under a tiling. Inline, because the tiler's own cost is counted in instructions.
#pragma once

#include <algorithm>

#include "cost/element.h"
#include "cost/stages.h"

namespace belay::cost {

// A block's share along one axis, cut into base blocks.
struct Cut {
  int64_t single = 0;
  int64_t base = 0;
  int64_t tiles = 0;

  Cut() = default;
  Cut(int64_t single_elements, int64_t base_elements)
      : single(single_elements), base(base_elements), tiles(ceil_div(single_elements, base_elements)) {}
};

// Everything about a tiling but what it does with L1.
struct Blocking {
  int64_t blocks = 1;
  Cut m, n, k;
  int64_t l0a_buffers = 2, l0b_buffers = 2, l0c_buffers = 1;
};

// How one operand passes through L1, in base blocks. "Own" is M for A, and N for B.
struct Staging {
  int64_t step_own = 1;
  int64_t step_k = 1;
  int64_t depth = 1;
};

// The part of the cost that depends only on the Blocking, for one block.
struct Compute {
  double cube, l1_to_l0, write_out, scalar;
  double last_write_out;
  double cycles;  // of the first three together
  // Of the base blocks of C, those that read a part of A or B for the first time, and the re-reading that they do.
  double cold_share, cold_reread_share;
};

// The cost of bringing one operand into L1, for one block.
struct Traffic {
  double cycles = 0;
  double cold_cycles = 0;     // of the first pass, which L2 cannot serve
  double hit_cycles = 0;      // the part of that in which it asks nothing of HBM
  double first_cycles = 0;    // before anything can be computed
  double exposed_cycles = 0;  // of later copies, for which a single buffer makes the cube wait
  double copies = 0;
  double hbm_cycles = 0;  // beyond those of the first pass
  double warm_share = 0;  // of the time, in which it is read again from L2
  double held_share = 0;  // of the cube's time, during which a single buffer cannot be refilled
};

class MatmulCost {
 public:
  // The contiguous axis of a matrix. Rows that start inside a line of L2 take longer to copy.
  struct Rows {
    int64_t length = 0;
    int64_t block_mask = 0;  // of an offset in elements
    int64_t pitch_alignment_bytes = kLineBytes;
    int64_t piece_mask = 0;  // of an offset in elements within that alignment
    int64_t spill = 0;       // elements of a line beyond it

    // 1 if the rows of a share of this length do not all start on 32 bytes.
    int64_t alignment_bytes(int64_t single) const {
      return single < length && (single & block_mask) != 0 ? 1 : pitch_alignment_bytes;
    }
  };

  struct Operand {
    double bytes_per_element;
    double row_cycles;  // 0 for the fractal layout, which has no short rows
    double cycles_per_element;
    double cold_cycles_per_element;
    double crowding_per_element;  // the penalty over the length of the other operand's own axis
    bool k_is_contiguous;
    bool is_in_l1;
    double l2_share;    // that all of it would take
    double hbm_cycles;  // to fetch it once
    Rows rows;
    double k_row_start_cycles;  // what each long row along K loses by starting inside a line
  };

  MatmulCost(const tiling::MatmulProblem& problem, const tiling::Chip& chip, const Rates& rates);

  const Operand& a() const { return a_; }
  const Operand& b() const { return b_; }
  const Rates& rates() const { return rates_; }

  // How many blocks the busiest cube core runs.
  double waves(int64_t blocks) const {
    return static_cast<double>(std::max(ceil_div(blocks, cube_cores_), blocks > 1 ? blocks_per_cube_ : 1));
  }

  double start_cycles(int64_t blocks) const {
    return fixed_start_cycles_ +
           dispatch_cycles_ * static_cast<double>(std::min(blocks, cube_cores_ * blocks_per_cube_));
  }

  double arithmetic_cycles(int64_t m, int64_t n, int64_t k) const {
    return padded(m) * padded(n) * static_cast<double>(ceil_to(k, c0_)) * cycles_per_mac_;
  }

  double write_out_cycles(int64_t m, int64_t n) const {
    return static_cast<double>(m * n) * c_cycles_per_element_ *
           (c_rows_.alignment_bytes(n) < arch::kBlockBytes ? rates_.misaligned_write_factor : 1);
  }

  // To copy one element in rows of this many. The cores along the other operand's axis make the same copies together.
  double streaming(const Operand& operand, double row_elements, int64_t other_single) const {
    const double crowded =
        1 + rates_.crowding_penalty - operand.crowding_per_element * static_cast<double>(other_single);
    return crowded * std::max(operand.row_cycles / row_elements, operand.cycles_per_element);
  }

  double misalignment(const Operand& operand, double row_elements, int64_t contiguous_single) const {
    const int64_t alignment_bytes = operand.rows.alignment_bytes(contiguous_single);
    if (alignment_bytes == kLineBytes) return 0;
    return rates_.l1_misaligned_cycles * extra_pieces(row_elements * operand.bytes_per_element, alignment_bytes) /
           row_elements;
  }

  double cycles_per_element(const Operand& operand, double row_elements, int64_t other_single) const {
    return streaming(operand, row_elements, other_single) + misalignment(operand, row_elements, 0);
  }

  // Whole lines come from HBM, so a narrow share waits for its neighbours' bytes too.
  static double cold_cycles_per_element(const Operand& operand, int64_t contiguous_single) {
    const Rows& rows = operand.rows;
    if (contiguous_single >= rows.length) return operand.cold_cycles_per_element;
    const int64_t fetched = std::min(rows.length, ((contiguous_single - 1) | rows.piece_mask) + 1 + rows.spill);
    return operand.cold_cycles_per_element * static_cast<double>(fetched) / static_cast<double>(contiguous_single);
  }

  // Of the copies that take a row in `pieces`. Where those are shorter than a line, one waits for the lines and the
  // next ones find them.
  static double missing_share(const Operand& operand, double row_elements, double pieces) {
    return std::min(1.0, std::max(row_elements * operand.bytes_per_element /
                                      static_cast<double>(operand.rows.pitch_alignment_bytes),
                                  1 / pieces));
  }

  // The time in which HBM moves what L2 does not have. The cores read in step, and so fetch each line once.
  bool overflows_l2() const { return overflows_l2_; }
  double hbm_cycles() const { return least_hbm_cycles_; }

  // How much of an operand L2 has lost when it is read again. Meanwhile the cores have gone through one line of the
  // outer operand's base blocks, and one or all of the inner's. The oldest leave first, so the loss is sudden.
  struct Evicted {
    double outer = 0, inner = 0;
  };
  Evicted evicted(const Operand& outer, double outer_tiles, const Operand& inner, double inner_tiles) const {
    if (!overflows_l2_) return {};
    const auto loss = [&](double inner_share) {
      return std::clamp(4 * (outer.l2_share / outer_tiles + inner_share) - 3.5, 0.0, 1.0);
    };
    return {loss(inner.l2_share / inner_tiles), loss(inner.l2_share + c_l2_share_ / outer_tiles)};
  }

  // What HBM does for the further passes, if neither operand stays in L1.
  double refetch_cycles(double m_tiles, double n_tiles, int32_t order) const {
    const auto sum = [&](const Operand& outer, double outer_tiles, const Operand& inner, double inner_tiles) {
      const Evicted lost = evicted(outer, outer_tiles, inner, inner_tiles);
      return lost.outer * outer.hbm_cycles * (inner_tiles - 1) + lost.inner * inner.hbm_cycles * (outer_tiles - 1);
    };
    return order == tiling::kNFirst ? sum(a_, m_tiles, b_, n_tiles) : sum(b_, n_tiles, a_, m_tiles);
  }

  // For that case. M first is what kernels are used to.
  int32_t streaming_order(double m_tiles, double n_tiles) const {
    const bool spares_hbm = overflows_l2_ && refetch_cycles(m_tiles, n_tiles, tiling::kNFirst) <
                                                 refetch_cycles(m_tiles, n_tiles, tiling::kMFirst);
    return spares_hbm ? tiling::kNFirst : tiling::kMFirst;
  }

  Compute compute(const Blocking& blocking) const {
    const auto& [blocks, m, n, k, l0a_buffers, l0b_buffers, l0c_buffers] = blocking;
    const auto c_tiles = static_cast<double>(m.tiles * n.tiles);
    const double instructions = c_tiles * static_cast<double>(k.tiles);
    const double line_bytes = static_cast<double>(ceil_to(k.single, c0_)) * a_.bytes_per_element;
    const double l0_overhead = instructions * rates_.l0_load_cycles;
    const double to_l0a =
        l0_overhead + padded(m.single) * line_bytes * static_cast<double>(n.tiles) / rates_.l0a_bytes_per_cycle;
    const double to_l0b =
        l0_overhead + padded(n.single) * line_bytes * static_cast<double>(m.tiles) / rates_.l0b_bytes_per_cycle;
    Compute cost;
    cost.cube = arithmetic_cycles(m.single, n.single, k.single) + instructions * rates_.mmad_cycles;
    cost.l1_to_l0 = to_l0a + to_l0b;
    cost.write_out = write_out_cycles(m.single, n.single) + c_tiles * rates_.write_out_cycles;
    cost.last_write_out = cost.write_out / c_tiles;
    cost.scalar = instructions * scalar_cycles_;
    const auto cold_tiles = static_cast<double>(m.tiles + n.tiles - 1);
    cost.cold_share = cold_tiles / c_tiles;
    cost.cold_reread_share = (cold_tiles - 1) / std::max(1.0, 2 * c_tiles - cold_tiles - 1);

    // A unit with a single buffer on either side of it makes the cube wait.
    const double waited = (l0a_buffers == 1 ? to_l0a : 0) + (l0b_buffers == 1 ? to_l0b : 0) +
                          (cost.l1_to_l0 / instructions) * (l0a_buffers + l0b_buffers == 4 ? 1 : 0);
    const double multiplying = overlapped(cost.cube + waited, cost.l1_to_l0 - waited, rates_);
    const double writing = cost.write_out - cost.last_write_out;
    cost.cycles = l0c_buffers == 1 ? multiplying + writing : overlapped(multiplying, writing, rates_);
    return cost;
  }

  // The outer operand is the one whose base block stays the same while C's moves along.
  Traffic traffic(const Operand& operand, const Cut& own, const Cut& other, const Cut& k, const Staging& staging,
                  bool is_outer, int64_t other_step, double evicted_share) const {
    if (operand.is_in_l1) return {};
    // MDL keeps an operand only if one step spans K; Norm keeps as many base blocks as its depth.
    const bool holds_k = (copies_steps_ ? staging.step_k : staging.depth) >= k.tiles;
    const bool holds_all = holds_k && staging.depth / k.tiles >= own.tiles;
    Traffic cost;
    const auto passes = static_cast<double>(holds_all || (holds_k && is_outer) ? 1
                                            : holds_k                          ? ceil_div(other.tiles, other_step)
                                                                               : other.tiles);

    const int64_t step_own = copies_steps_ ? staging.step_own : 1;
    const int64_t step_k = copies_steps_ ? staging.step_k : 1;
    const auto own_copies = static_cast<double>(ceil_div(own.tiles, step_own));
    const auto k_copies = static_cast<double>(ceil_div(k.tiles, step_k));
    const double row_elements = operand.k_is_contiguous ? static_cast<double>(k.single) / k_copies
                                                        : static_cast<double>(own.single) / own_copies;
    const double copies = own_copies * k_copies;
    cost.copies = passes * copies;
    const double refetches = (passes - 1) * evicted_share;
    cost.hbm_cycles = refetches * operand.hbm_cycles;
    cost.warm_share = 1 - (1 + refetches) / passes;
    const auto elements = static_cast<double>(own.single * k.single);
    const int64_t width = operand.k_is_contiguous ? k.single : own.single;
    const double fixed = copies * rates_.l1_load_cycles + elements * misalignment(operand, row_elements, width);
    const double warm = elements * streaming(operand, row_elements, other.single);
    const double missing = elements * cold_cycles_per_element(operand, width);
    const double missing_share =
        MatmulCost::missing_share(operand, row_elements, operand.k_is_contiguous ? k_copies : own_copies);
    // Rows that start all over their lines each need one for the first copy, however little that takes of it.
    const double ahead =
        operand.rows.pitch_alignment_bytes == kLineBytes
            ? 0
            : missing *
                  std::max(0.0, std::min(kLineBytes / operand.bytes_per_element, static_cast<double>(width)) -
                                    row_elements) /
                  static_cast<double>(width);
    cost.hit_cycles = (fixed + warm) * (1 - missing_share);
    cost.cold_cycles = fixed * missing_share + std::max(warm * missing_share + ahead, missing) + cost.hit_cycles;
    cost.cycles = cost.cold_cycles + (passes - 1) * (fixed + warm) + refetches * (cost.cold_cycles - fixed - warm);
    cost.first_cycles = (cost.cold_cycles - cost.hit_cycles) / (copies * missing_share);
    // With room for a second line of base blocks, only the first line can keep the cube waiting.
    if (staging.depth >= 2 * k.tiles) cost.cold_cycles /= own_copies;
    if (staging.depth < 2 * step_own * step_k && cost.copies > 1) {
      cost.exposed_cycles = cost.cycles - cost.first_cycles + cost.copies * rates_.l1_latency_cycles / 2;
      // The last base block's multiplication no longer needs L1.
      cost.held_share = 1 - cost.copies / (static_cast<double>(own.tiles * other.tiles) * static_cast<double>(k.tiles));
    }
    return cost;
  }

  Stages combine(const Blocking& blocking, const Compute& compute, const Traffic& a, const Traffic& b) const {
    const double rounds = waves(blocking.blocks);
    const double first_loads = a.first_cycles + b.first_cycles;
    const double ends = first_loads + compute.last_write_out;
    const double exposed = a.exposed_cycles + b.exposed_cycles;
    const double held = std::max(compute.l1_to_l0, compute.cycles * std::max(a.held_share, b.held_share));
    const double scalar = compute.scalar + (a.copies + b.copies) * rates_.copy_scalar_cycles;
    const double loading = a.cycles + b.cycles - first_loads;
    const double waiting = exposed > 0 ? exposed + held + rates_.interference * (loading - exposed) : 0;
    const double working = std::max(compute.cycles, scalar);
    const double cold = std::max(0.0, a.cold_cycles + b.cold_cycles - first_loads);
    const double cold_loading = cold + (loading - cold) * compute.cold_reread_share;
    const double cold_working = working * compute.cold_share;
    // What the last copy brings is still to be multiplied.
    const double last_step = compute.cube / std::max({a.copies, b.copies, 1.0});
    const double running = std::max(overlapped(cold_working, cold_loading, rates_) +
                                        overlapped(working - cold_working, loading - cold_loading, rates_),
                                    loading + last_step);
    const double core = rounds * (ends + std::max(running, waiting));
    const double hbm = least_hbm_cycles_ + a.hbm_cycles + b.hbm_cycles;
    // HBM stands still while the cores find their lines in L2.
    const auto in_phases = [&](const Operand& operand, const Traffic& traffic) {
      return operand.hbm_cycles + traffic.hbm_cycles + write_back_cycles_ +
             traffic.warm_share * (rounds * working - write_back_cycles_);
    };
    const double hbm_bound = std::max({hbm + a.hit_cycles + b.hit_cycles, in_phases(a_, a), in_phases(b_, b)}) +
                             last_step + compute.last_write_out;
    const double start = start_cycles(blocking.blocks);
    return {.start_up = start + rounds * ends,
            .cube = rounds * compute.cube,
            .l1_to_l0 = rounds * compute.l1_to_l0,
            .memory_to_l1 = std::max(rounds * (a.cycles + b.cycles), hbm),
            .write_out = rounds * compute.write_out,
            .scalar = rounds * scalar,
            .total = start + std::max(overlapped(core, hbm, rates_), hbm_bound)};
  }

  Stages stages(const Blocking& blocking, const Compute& compute, const Staging& a, const Staging& b,
                int32_t order) const {
    const bool a_is_outer = order == tiling::kNFirst;
    const auto m_tiles = static_cast<double>(blocking.m.tiles);
    const auto n_tiles = static_cast<double>(blocking.n.tiles);
    const Evicted lost = a_is_outer ? evicted(a_, m_tiles, b_, n_tiles) : evicted(b_, n_tiles, a_, m_tiles);
    return combine(blocking, compute,
                   traffic(a_, blocking.m, blocking.n, blocking.k, a, a_is_outer, b.step_own,
                           a_is_outer ? lost.outer : lost.inner),
                   traffic(b_, blocking.n, blocking.m, blocking.k, b, !a_is_outer, a.step_own,
                           a_is_outer ? lost.inner : lost.outer));
  }

  // For any tiling whose sizes are positive.
  Stages stages(const tiling::MatmulTiling& tiling) const;

 private:
  static double padded(int64_t rows) { return static_cast<double>((rows + kFractalRows - 1) & -kFractalRows); }

  const Rates& rates_;
  Operand a_;
  Operand b_;
  Rows c_rows_;
  int64_t m_, n_, k_;
  int64_t c0_;
  int64_t cube_cores_;
  int64_t blocks_per_cube_;
  bool copies_steps_;
  double cycles_per_mac_;
  double scalar_cycles_;
  double c_cycles_per_element_;
  double fixed_start_cycles_;
  double dispatch_cycles_;
  double write_back_cycles_;
  double least_hbm_cycles_;
  double c_l2_share_;
  bool overflows_l2_;
};

}  // namespace belay::cost
