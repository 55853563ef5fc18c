// Candidate uses of L1 for one blocking.
#include <bit>
#include <cmath>

#include "tiling/matmul/search.h"

namespace belay::tiling::matmul {
namespace {

// One operand's side of the choice.
struct Side {
  const cost::MatmulCost::Operand& operand;
  const Cut& own;
  const Cut& other;
  int64_t block_bytes;
  int64_t max_copy_blocks;
  int32_t order_when_outer;
  int64_t ideal_step = 1;
};

class StagingSearch {
 public:
  StagingSearch(const Blocking& blocking, const Room& room, const cost::MatmulCost& cost)
      : blocking_(blocking),
        order_(room.order),
        cost_(cost),
        compute_(cost.compute(blocking)),
        k_tiles_(blocking.k.tiles),
        l1_bytes_(room.l1_bytes_for_operands(blocking.n.base)),
        a_{cost.a(), blocking.m, blocking.n, room.a_block_bytes(blocking), 0, kNFirst},
        b_{cost.b(), blocking.n, blocking.m, room.b_block_bytes(blocking), 0, kMFirst} {
    a_.max_copy_blocks = room.max_a_copy_bytes / a_.block_bytes;
    b_.max_copy_blocks = room.max_b_copy_bytes / b_.block_bytes;
    a_.ideal_step = ideal_step(a_);
    b_.ideal_step = ideal_step(b_);
  }

  std::optional<Scored> run() {
    if (!a_.operand.is_in_l1 && !b_.operand.is_in_l1) stream_both();
    keep(a_, b_);
    keep(b_, a_);
    if (cycles_ == kNone) return {};
    return Scored{{blocking_, best_a_, best_b_, best_order_}, cycles_};
  }

 private:
  static constexpr double kNone = 1e300;
  static constexpr int kDivisorsTried = 8;

  // Longer copies spend less on starting and on short rows, but the cube waits for the first.
  int64_t ideal_step(const Side& side) const {
    const cost::Rates& rates = cost_.rates();
    const double block_cycles = static_cast<double>(side.block_bytes) / rates.l1_bytes_per_cycle;
    const double base_blocks = static_cast<double>(side.own.tiles * side.other.tiles) * static_cast<double>(k_tiles_);
    const double row_bytes = static_cast<double>(blocking_.k.base) * side.operand.bytes_per_element;
    const double for_rows =
        side.operand.k_is_contiguous ? side.operand.row_cycles * rates.l1_bytes_per_cycle / row_bytes + 0.75 : 0;
    const double start_cycles =
        rates.l1_load_cycles + static_cast<double>(side.own.base) * side.operand.k_row_start_cycles;
    const double for_starts = std::sqrt(base_blocks * start_cycles / block_cycles) + 0.5;
    return static_cast<int64_t>(
        std::min(std::max({for_rows, for_starts, 1.0}), static_cast<double>(std::min(k_tiles_, side.max_copy_blocks))));
  }

  // With a second buffer, unless there is only one copy to make.
  Staging buffered(const Side& side, int64_t step) const {
    return {1, step, step >= k_tiles_ && side.own.tiles == 1 ? step : 2 * step};
  }

  // The nearest step below that copies whole lines of L2, if there is one. Such copies all wait for HBM alike, and so
  // keep it busy. Otherwise the shortest step that takes no more copies.
  int64_t evened(int64_t step, const cost::MatmulCost::Operand& operand) const {
    const int64_t base = blocking_.k.base;
    const int64_t unit =
        operand.k_is_contiguous ? (operand.rows.piece_mask >> std::countr_zero(static_cast<uint64_t>(base))) + 1 : 1;
    return unit > 1 && unit <= step && step < k_tiles_ ? step & -unit : ceil_div(k_tiles_, ceil_div(k_tiles_, step));
  }

  // MDL wants one operand's count of copies along K to divide the other's; equal steps always do.
  void stream_both() {
    const int64_t room_for = l1_bytes_ / (2 * (a_.block_bytes + b_.block_bytes));
    if (room_for == 0) {
      const bool doubles_a = 2 * a_.block_bytes + b_.block_bytes <= l1_bytes_;
      const bool doubles_b = !doubles_a && a_.block_bytes + 2 * b_.block_bytes <= l1_bytes_;
      return consider_streaming({1, 1, doubles_a ? 2 : 1}, {1, 1, doubles_b ? 2 : 1});
    }
    const int64_t step =
        std::min({room_for, std::max(a_.ideal_step, b_.ideal_step), a_.max_copy_blocks, b_.max_copy_blocks});
    const int64_t common_step = evened(step, (b_.operand.k_is_contiguous ? b_ : a_).operand);
    consider_streaming(buffered(a_, common_step), buffered(b_, common_step));

    // The operand that wants longer copies gets them, out of the other's room. Where L1 is too small for what both
    // want, the other is cut in proportion.
    const bool a_wants_more = a_.ideal_step >= b_.ideal_step;
    const Side& longer = a_wants_more ? a_ : b_;
    const Side& shorter = a_wants_more ? b_ : a_;
    const int64_t wanted_bytes = 2 * (a_.ideal_step * a_.block_bytes + b_.ideal_step * b_.block_bytes);
    const int64_t short_step = std::clamp<int64_t>(shorter.ideal_step * l1_bytes_ / wanted_bytes, 1,
                                                   std::min(shorter.ideal_step, ceil_div(step, 2)));
    const int64_t short_copies = ceil_div(k_tiles_, short_step);
    const int64_t long_room = (l1_bytes_ / 2 - short_step * shorter.block_bytes) / longer.block_bytes;
    int64_t long_copies = ceil_div(k_tiles_, std::min(long_room, longer.ideal_step));
    for (int tries = 0; tries < kDivisorsTried && short_copies % long_copies != 0 && long_copies < short_copies;
         ++tries)
      ++long_copies;
    const int64_t long_step = ceil_div(k_tiles_, long_copies);
    if (short_copies % ceil_div(k_tiles_, long_step) == 0 && (long_step != step || short_step != step))
      consider_streaming(buffered(a_, a_wants_more ? long_step : short_step),
                         buffered(b_, a_wants_more ? short_step : long_step));
  }

  // `outer` keeps a whole line of base blocks in L1, while `inner` streams past it or stays too.
  void keep(const Side& outer, const Side& inner) {
    const bool is_given = outer.operand.is_in_l1;
    if (!is_given && (outer.other.tiles == 1 || inner.operand.is_in_l1 || k_tiles_ > outer.max_copy_blocks)) return;
    const int64_t line_bytes = outer.block_bytes * k_tiles_;
    const int64_t spare_lines = (l1_bytes_ - (is_given ? 1 : 2) * inner.block_bytes) / line_bytes;
    const int64_t lines = is_given ? outer.own.tiles : std::min({spare_lines, outer.own.tiles, int64_t{2}});
    if (lines < 1 || lines > spare_lines) return;
    const Staging kept{is_given ? lines : 1, k_tiles_, lines * k_tiles_};

    const int64_t spare_blocks = (l1_bytes_ - lines * line_bytes) / inner.block_bytes;
    // All of the inner one stays too. If that is too much for one copy, it comes as two halves.
    const int64_t copy_lines = inner.max_copy_blocks / k_tiles_;
    const int64_t copies = copy_lines >= inner.own.tiles ? 1 : 2;
    const int64_t step = ceil_div(inner.own.tiles, copies);
    if (spare_blocks / k_tiles_ >= copies * step && copy_lines >= step &&
        (inner.operand.is_in_l1 || outer.own.tiles > 1))
      consider_keeping(outer, kept, {step, k_tiles_, copies * step * k_tiles_});
    if (inner.operand.is_in_l1) return;
    consider_keeping(outer, kept,
                     spare_blocks < 2
                         ? Staging{}
                         : buffered(inner, evened(std::min(spare_blocks / 2, inner.ideal_step), inner.operand)));
  }

  void consider_streaming(const Staging& a, const Staging& b) {
    consider(a, b,
             cost_.streaming_order(static_cast<double>(blocking_.m.tiles), static_cast<double>(blocking_.n.tiles)));
  }

  void consider_keeping(const Side& outer, const Staging& kept, const Staging& of_inner) {
    // With one line of the other's base blocks the order makes no difference.
    const int32_t order = outer.other.tiles > 1 ? outer.order_when_outer : kMFirst;
    consider(&outer == &a_ ? kept : of_inner, &outer == &a_ ? of_inner : kept, order);
  }

  [[gnu::flatten]] void consider(const Staging& a, const Staging& b, int32_t wanted_order) {
    const int32_t order = std::clamp(wanted_order, order_.min, order_.max);
    const double cycles = cost_.stages(blocking_, compute_, a, b, order).total;
    if (cycles >= cycles_) return;
    cycles_ = cycles;
    best_a_ = a;
    best_b_ = b;
    best_order_ = order;
  }

  const Blocking& blocking_;
  Range order_;
  const cost::MatmulCost& cost_;
  cost::Compute compute_;
  int64_t k_tiles_;
  int64_t l1_bytes_;
  Side a_;
  Side b_;
  Staging best_a_;
  Staging best_b_;
  int32_t best_order_ = kMFirst;
  double cycles_ = kNone;
};

}  // namespace

std::optional<Scored> best_staging(const Blocking& blocking, const Room& room, const cost::MatmulCost& cost) {
  return StagingSearch(blocking, room, cost).run();
}

}  // namespace belay::tiling::matmul
