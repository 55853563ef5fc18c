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
    const Load a_streamed{pass_cycles(a, k, even_step), n.tiles};
    const Load b_streamed{pass_cycles(b, k, even_step), m.tiles};
    const double first = (a_streamed.pass_cycles / static_cast<double>(m.tiles) +
                          b_streamed.pass_cycles / static_cast<double>(n.tiles)) /
                         static_cast<double>(k.tiles);
    const auto cycles_with = [&](const Load& of_a, const Load& of_b, double waiting) {
      const auto total = [](const Load& load, const Side& side) {
        return std::max(load.pass_cycles, side.cold_cycles) + load.pass_cycles * static_cast<double>(load.passes - 1);
      };
      const double loading = total(of_a, a) + total(of_b, b) - first;
      const double core = first + compute.last_write_out + cost::overlapped(working + waiting, loading, cost_.rates());
      const double hbm = cost_.hbm_cycles(static_cast<double>(of_a.passes), static_cast<double>(of_b.passes));
      return cost::overlapped(waves_ * core, hbm, cost_.rates());
    };
    double best = cycles_with(a_streamed, b_streamed, 0);

    // An operand may stay in L1 if a whole line of its base blocks fits there. Without a second, the cube waits for it.
    const auto keep = [&](const Side& outer, Load kept, const Side& inner, Load streamed) {
      const int64_t line_bytes = outer.block_bytes * k.tiles;
      if (outer.other.tiles == 1 || line_bytes > std::min(outer.max_copy_bytes, l1 - 2 * inner.block_bytes)) return;
      const bool has_second = outer.own.tiles > 1 && 2 * (line_bytes + inner.block_bytes) <= l1;
      kept.passes = 1;
      if (even_step < k.tiles && outer.operand.k_is_contiguous) kept.pass_cycles = pass_cycles(outer, k, k.tiles);
      if (inner.operand.k_is_contiguous) {
        streamed.pass_cycles =
            pass_cycles(inner, k, (l1 - (has_second ? 2 : 1) * line_bytes) / (2 * inner.block_bytes));
      }
      const double waiting = has_second || outer.own.tiles == 1 ? 0 : std::max(kept.pass_cycles, outer.cold_cycles);
      best = std::min(best, &outer == &a ? cycles_with(kept, streamed, waiting) : cycles_with(streamed, kept, waiting));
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
    double pass_cycles;
    int64_t passes;
  };

  // In copies of `step` base blocks of K at most.
  double pass_cycles(const Side& side, const Cut& k, int64_t step) const {
    const auto row_elements = side.operand.k_is_contiguous
                                  ? static_cast<double>(k.single) / static_cast<double>(ceil_div(k.tiles, step))
                                  : static_cast<double>(side.own.single) / static_cast<double>(side.own.tiles);
    return static_cast<double>(side.own.single * k.single) *
           cost_.cycles_per_element(side.operand, row_elements, side.other.single);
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
