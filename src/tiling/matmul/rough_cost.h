// Scores the blockings of one share before their use of L1 is chosen, on the assumption that it will be good.
#pragma once

#include "tiling/matmul/search.h"

namespace belay::tiling::matmul {

class RoughCost {
 public:
  RoughCost(const Share& share, const Room& room, const cost::MatmulCost& cost)
      : room_(room),
        cost_(cost),
        start_cycles_(cost.start_cycles(share.blocks)),
        waves_(cost.waves(share.blocks)),
        a_cold_cycles_(cold_pass_cycles(cost.a(), share.m, share.k)),
        b_cold_cycles_(cold_pass_cycles(cost.b(), share.n, share.k)) {}

  // Past `hopeless`, a lower bound will do.
  double cycles(const Blocking& blocking, double hopeless) const {
    const auto& [blocks, m, n, k, l0a_buffers, l0b_buffers, l0c_buffers] = blocking;
    const cost::Compute compute = cost_.compute(blocking);
    const double working = std::max(compute.cycles, compute.scalar);
    const double least = start_cycles_ + waves_ * (working + compute.last_write_out);
    if (least >= hopeless) return least;

    const Side a{cost_.a(), m, n, room_.a_block_bytes(blocking), room_.max_a_copy_bytes, a_cold_cycles_};
    const Side b{cost_.b(), n, m, room_.b_block_bytes(blocking), room_.max_b_copy_bytes, b_cold_cycles_};
    const int64_t l1 = room_.l1_bytes_for_operands(n.base);
    const int64_t even_step = std::max<int64_t>(1, l1 / (2 * (a.block_bytes + b.block_bytes)));
    const Load a_streamed = load(a, k, even_step, n.tiles);
    const Load b_streamed = load(b, k, even_step, m.tiles);
    const double first = (a_streamed.warm_cycles / static_cast<double>(m.tiles) +
                          b_streamed.warm_cycles / static_cast<double>(n.tiles)) /
                         static_cast<double>(k.tiles);
    const auto cycles_with = [&](const Side& outer, const Load& of_outer, const Side& inner, const Load& of_inner,
                                 double waiting) {
      const auto lost = cost_.evicted(outer.operand, static_cast<double>(outer.own.tiles), inner.operand,
                                      static_cast<double>(inner.own.tiles));
      const double outer_refetches = of_outer.rereads * lost.outer;
      const double inner_refetches = of_inner.rereads * lost.inner;
      const double loading = of_outer.cycles(outer_refetches) + of_inner.cycles(inner_refetches) - first;
      const double core = first + compute.last_write_out + cost::overlapped(working + waiting, loading, cost_.rates());
      const double hbm =
          cost_.hbm_cycles() + outer_refetches * outer.operand.hbm_cycles + inner_refetches * inner.operand.hbm_cycles;
      return std::max(cost::overlapped(waves_ * core, hbm, cost_.rates()),
                      hbm + of_outer.hit_cycles + of_inner.hit_cycles);
    };
    const bool streams_n_first =
        cost_.streaming_order(static_cast<double>(m.tiles), static_cast<double>(n.tiles)) == kNFirst;
    double best =
        streams_n_first ? cycles_with(a, a_streamed, b, b_streamed, 0) : cycles_with(b, b_streamed, a, a_streamed, 0);

    // An operand may stay in L1 if a whole line of its base blocks fits there. Without a second, the cube waits for it.
    const auto keep = [&](const Side& outer, Load kept, const Side& inner, Load streamed) {
      const int64_t line_bytes = outer.block_bytes * k.tiles;
      if (outer.other.tiles == 1 || line_bytes > std::min(outer.max_copy_bytes, l1 - 2 * inner.block_bytes)) return;
      const bool has_second = outer.own.tiles > 1 && 2 * (line_bytes + inner.block_bytes) <= l1;
      if (even_step < k.tiles && outer.operand.k_is_contiguous) kept = load(outer, k, k.tiles, 1);
      kept.rereads = 0;
      if (inner.operand.k_is_contiguous)
        streamed = load(inner, k, (l1 - (has_second ? 2 : 1) * line_bytes) / (2 * inner.block_bytes), outer.own.tiles);
      const int64_t inner_bytes = inner.block_bytes * k.tiles * inner.own.tiles;
      if (inner_bytes <= l1 - (has_second ? 2 : 1) * line_bytes &&
          inner_bytes / std::min<int64_t>(inner.own.tiles, 2) <= inner.max_copy_bytes)
        streamed.rereads = 0;
      const double waiting = has_second || outer.own.tiles == 1 ? 0 : kept.cold_cycles;
      best = std::min(best, cycles_with(outer, kept, inner, streamed, waiting));
    };
    keep(a, a_streamed, b, b_streamed);
    keep(b, b_streamed, a, a_streamed);
    return start_cycles_ + best;
  }

 private:
  using Operand = cost::MatmulCost::Operand;

  // One operand's side of a blocking.
  struct Side {
    const Operand& operand;
    const Cut& own;
    const Cut& other;
    int64_t block_bytes;
    int64_t max_copy_bytes;
    double cold_cycles;
  };

  struct Load {
    double cycles(double refetches) const {
      return cold_cycles + rereads * warm_cycles + refetches * (cold_cycles - warm_cycles);
    }

    double cold_cycles, warm_cycles;  // of a pass from HBM, and of one from L2
    double hit_cycles;                // of the first, in which it asks nothing of HBM
    double rereads;
  };

  // In copies of `step` base blocks of K at most.
  Load load(const Side& side, const Cut& k, int64_t step, int64_t passes) const {
    const Operand& operand = side.operand;
    const auto pieces = static_cast<double>(operand.k_is_contiguous ? ceil_div(k.tiles, step) : side.own.tiles);
    const double row_elements = static_cast<double>(operand.k_is_contiguous ? k.single : side.own.single) / pieces;
    const auto elements = static_cast<double>(side.own.single * k.single);
    const double streaming = elements * cost_.streaming(operand, row_elements, side.other.single);
    const double fixed = elements * cost_.misalignment(operand, row_elements, 0);
    const double missing_share = cost::MatmulCost::missing_share(operand, row_elements, pieces);
    const double warm = fixed + streaming;
    const double cold = warm + std::max(0.0, side.cold_cycles - streaming * missing_share);
    return {cold, warm, warm * (1 - missing_share), static_cast<double>(passes - 1)};
  }

  static double cold_pass_cycles(const Operand& operand, int64_t own, int64_t k) {
    return static_cast<double>(own * k) *
           cost::MatmulCost::cold_cycles_per_element(operand, operand.k_is_contiguous ? k : own);
  }

  const Room& room_;
  const cost::MatmulCost& cost_;
  double start_cycles_;
  double waves_;
  double a_cold_cycles_;
  double b_cold_cycles_;
};

}  // namespace belay::tiling::matmul
