// The slow search, over every share, base block and buffering, and a ladder of steps.
#include "tiling/matmul/search.h"

namespace belay::tiling::matmul {
namespace {

// A branch is cut unless its lower bound beats the best so far by more than this.
constexpr double kSlack = 1.002;
// Bounds that leave nothing to compare with would otherwise make the search visit every combination.
constexpr int64_t kMaxBlockings = 500'000;
// Rows this long copy at the best rate, as a lower bound needs.
constexpr double kEndlessRowElements = 1e9;

struct Option {
  Staging staging;
  int64_t bytes;
  int64_t k_copies;
};

using Options = BoundedList<Option, 160>;

struct SideBounds {
  Range step_own, step_k, depth;
};

// 1, 2, 3, 4, 6, 8, 12 and so on within the range, with the greatest allowed. `hints` are steps that go with what was
// fixed.
template <typename Visitor>
void for_each_step(Range range, int64_t tiles, std::initializer_list<int64_t> hints, Visitor visit) {
  const int64_t least = std::max(range.min, 1);
  const int64_t most = std::max(least, std::min<int64_t>(range.max, tiles));
  if (most > range.max) return;
  for (int64_t step = least; step < most; step += step < 4 ? 1 : step / (step % 3 == 0 ? 3 : 2)) visit(step);
  visit(most);
  for (const int64_t step : hints) {
    if (step > least && step != most && range.contains(step)) visit(step);
  }
}

Range both(Range first, Range second) { return {std::max(first.min, second.min), std::min(first.max, second.max)}; }

// An outer product works on two blocks of C at a time, side by side along the axis that C's blocks do not move on
// first.
MatmulChoices<Range> bounds_of(const MatmulProblem& problem, const Room& room) {
  MatmulChoices<Range> bounds = problem.bounds;
  bounds.order = room.order;
  if (problem.schedule != MatmulSchedule::kOuterProduct) return bounds;
  bounds.order.max = bounds.order.min;
  Range& step = bounds.order.min == kMFirst ? bounds.step_n : bounds.step_m;
  step.min = std::max(step.min, 2);
  bounds.l0c_buffers.min = std::max(bounds.l0c_buffers.min, 2);
  return bounds;
}

class Exhaustive {
 public:
  Exhaustive(const MatmulProblem& problem, const Room& room, const cost::MatmulCost& cost,
             std::optional<Scored> to_beat)
      : bounds_(bounds_of(problem, room)),
        is_three_by_three_(problem.schedule == MatmulSchedule::kThreeByThree),
        max_k_tiles_(is_three_by_three_ ? 3
                     : problem.schedule == MatmulSchedule::kOuterProduct && problem.loop == MatmulLoop::kMdl
                         ? 1
                         : INT32_MAX),
        is_mdl_(problem.loop == MatmulLoop::kMdl),
        room_(room),
        cost_(cost),
        best_(to_beat) {}

  std::optional<Scored> run(bool only_regular_shares) {
    for_each_single(room_.k, room_.max_blocks, [&](int64_t k, int64_t k_blocks) {
      for_each_single(room_.m, room_.max_blocks / k_blocks, [&](int64_t m, int64_t m_blocks) {
        for_each_single(room_.n, room_.max_blocks / k_blocks / m_blocks, [&](int64_t n, int64_t n_blocks) {
          const Share share{k_blocks * m_blocks * n_blocks, m, n, k};
          if (only_regular_shares && !divides_matrix(share, room_)) return;
          if (bounds_.blocks.contains(share.blocks) && room_.could_hold_l1_operands(m, n, k) &&
              could_win(share, cost_.arithmetic_cycles(m, n, k)))
            try_share(share);
        });
      });
    });
    return best_;
  }

 private:
  template <typename Visitor>
  static void for_each_single(const Axis& axis, int64_t max_blocks, Visitor visit) {
    for (int64_t blocks = max_blocks; blocks >= 1; --blocks) {
      const int64_t single = axis.single_for(blocks);
      if (single == 0) return;
      blocks = ceil_div(axis.length, single);
      visit(single, blocks);
    }
  }

  // Whatever else happens, a block works this long, and loads each operand once.
  bool could_win(const Share& share, double working_cycles, double loading_cycles = 0) const {
    if (!best_) return true;
    const double once =
        static_cast<double>(share.k) *
        (static_cast<double>(share.m) * cost_.cycles_per_element(cost_.a(), kEndlessRowElements, share.n) +
         static_cast<double>(share.n) * cost_.cycles_per_element(cost_.b(), kEndlessRowElements, share.m));
    const double core =
        cost_.waves(share.blocks) * cost::overlapped(working_cycles, std::max(once, loading_cycles), cost_.rates());
    return kSlack * (cost_.start_cycles(share.blocks) + cost::overlapped(core, cost_.hbm_cycles(), cost_.rates())) <
           best_->cycles;
  }

  static int64_t largest_base(const Axis& axis, int64_t single, int64_t cap) {
    return std::min({axis.base_max, std::max(axis.base_min, axis.padded(single)), cap}) / axis.legal_base_unit *
           axis.legal_base_unit;
  }

  void try_share(const Share& share) {
    const int64_t area = room_.max_c_elements();
    for (int64_t m = largest_base(room_.m, share.m, area / room_.n.base_min); m >= room_.m.base_min;
         m -= room_.m.legal_base_unit) {
      for (int64_t n = largest_base(room_.n, share.n, area / m); n >= room_.n.base_min; n -= room_.n.legal_base_unit) {
        Blocking blocking{share.blocks, Cut(share.m, m), Cut(share.n, n)};
        const bool wants_two = blocking.m.tiles * blocking.n.tiles > 1 || bounds_.l0c_buffers.min > 1;
        blocking.l0c_buffers = std::min(bounds_.l0c_buffers.max, room_.fits_two_in_l0c(m, n) && wants_two ? 2 : 1);
        if (blocking.l0c_buffers < std::max(bounds_.l0c_buffers.min, 1)) continue;
        for (const int64_t a_buffers : {2, 1}) {
          for (const int64_t b_buffers : {2, 1}) {
            blocking.l0a_buffers = a_buffers;
            blocking.l0b_buffers = b_buffers;
            if (bounds_.l0a_buffers.contains(a_buffers) && bounds_.l0b_buffers.contains(b_buffers))
              try_depths(share, blocking);
          }
        }
      }
    }
  }

  void try_depths(const Share& share, Blocking blocking) {
    const int64_t cap =
        room_.max_base_k(blocking.m.base, blocking.n.base, blocking.l0a_buffers, blocking.l0b_buffers, 1) &
        -room_.k.base_unit;
    int64_t previous_tiles = 0;
    for (int64_t k = largest_base(room_.k, share.k, cap); k >= room_.k.base_min && blockings_ < kMaxBlockings;
         k -= room_.k.legal_base_unit) {
      // Of the bases that give one count of tiles, the smallest leaves most of L1.
      const int64_t tiles = ceil_div(share.k, k);
      if (tiles > max_k_tiles_ || (is_three_by_three_ && blocking.m.tiles > 3)) return;
      if (tiles == previous_tiles) continue;
      previous_tiles = tiles;
      blocking.k = Cut(share.k, std::clamp(room_.k.padded(ceil_div(share.k, tiles)), room_.k.base_min, k));
      const cost::Compute compute = cost_.compute(blocking);
      if (!could_win(share, std::max({compute.cube, compute.l1_to_l0, compute.scalar}))) return;
      if (could_win(share, std::max(compute.cycles, compute.scalar) + compute.last_write_out, least_loading(blocking)))
        try_stagings(blocking, compute);
    }
  }

  // An operand is read again for every line of the other's base blocks, unless a line of its own fits in L1.
  double least_loading(const Blocking& blocking) const {
    const int64_t l1_bytes_per_k_tile = room_.l1_bytes_for_operands(blocking.n.base) / blocking.k.tiles;
    const auto least = [&](const cost::MatmulCost::Operand& operand, const Cut& own, const Cut& other,
                           int64_t block_bytes) {
      return static_cast<double>(own.single * blocking.k.single) *
             cost_.cycles_per_element(operand, kEndlessRowElements, other.single) *
             static_cast<double>(block_bytes <= l1_bytes_per_k_tile ? 1 : other.tiles);
    };
    return least(cost_.a(), blocking.m, blocking.n, room_.a_block_bytes(blocking)) +
           least(cost_.b(), blocking.n, blocking.m, room_.b_block_bytes(blocking));
  }

  void list_options(const cost::MatmulCost::Operand& operand, const Cut& own, const Cut& k, const SideBounds& bounds,
                    const SideBounds& other, int64_t block_bytes, int64_t max_blocks, int64_t max_copy_bytes,
                    Options& options) const {
    for_each_step(
        bounds.step_k, std::min(k.tiles, max_blocks),
        {bounds.depth.min, bounds.depth.min / 2, other.step_k.min, other.depth.min / 2}, [&](int64_t step_k) {
          for_each_step(
              bounds.step_own, step_k >= k.tiles ? std::min(own.tiles, max_blocks) : 1,
              {bounds.depth.min / step_k, bounds.depth.min / step_k / 2}, [&](int64_t step_own) {
                const int64_t step = step_own * step_k;
                if (step > max_blocks || step * block_bytes > max_copy_bytes ||
                    (is_mdl_ && step_own > 1 && step_k < k.tiles))
                  return;
                if (operand.is_in_l1 && (step_own < own.tiles || step_k < k.tiles)) return;
                for (const int64_t depth : {step, 2 * step}) {
                  if (depth <= max_blocks && bounds.depth.contains(depth))
                    options.push_back({{step_own, step_k, depth}, depth * block_bytes, ceil_div(k.tiles, step_k)});
                }
              });
        });
  }

  void try_stagings(const Blocking& blocking, const cost::Compute& compute) {
    ++blockings_;
    const int64_t l1 = room_.l1_bytes_for_operands(blocking.n.base);
    const int64_t a_block = room_.a_block_bytes(blocking);
    const int64_t b_block = room_.b_block_bytes(blocking);
    SideBounds a_bounds{bounds_.step_m, bounds_.step_ka, bounds_.depth_a};
    SideBounds b_bounds{bounds_.step_n, bounds_.step_kb, bounds_.depth_b};
    if (is_three_by_three_) {
      const auto m_tiles = static_cast<int32_t>(blocking.m.tiles);
      const auto k_tiles = static_cast<int32_t>(blocking.k.tiles);
      a_bounds = {both(a_bounds.step_own, Range::exactly(m_tiles)), both(a_bounds.step_k, Range::exactly(k_tiles)),
                  both(a_bounds.depth, Range::exactly(m_tiles * k_tiles))};
      b_bounds = {both(b_bounds.step_own, Range::exactly(1)), both(b_bounds.step_k, Range::exactly(k_tiles)),
                  b_bounds.depth};
    }
    a_options_.clear();
    b_options_.clear();
    list_options(cost_.a(), blocking.m, blocking.k, a_bounds, b_bounds, a_block, (l1 - b_block) / a_block,
                 room_.max_a_copy_bytes, a_options_);
    list_options(cost_.b(), blocking.n, blocking.k, b_bounds, a_bounds, b_block, (l1 - a_block) / b_block,
                 room_.max_b_copy_bytes, b_options_);

    const auto could_help = [&](const cost::Traffic& a, const cost::Traffic& b) {
      return !best_ || kSlack * cost_.combine(blocking, compute, a, b).total < best_->cycles;
    };
    const cost::Traffic free;
    for (const Option& a : a_options_) {
      if (!could_help(cost_.traffic(cost_.a(), blocking.m, blocking.n, blocking.k, a.staging, true, 1, 0), free))
        continue;
      for (const Option& b : b_options_) {
        if (a.bytes + b.bytes > l1 || (is_mdl_ && a.k_copies % b.k_copies != 0 && b.k_copies % a.k_copies != 0))
          continue;
        for (const int32_t order : {kMFirst, kNFirst}) {
          if (!bounds_.order.contains(order)) continue;
          const double cycles = cost_.stages(blocking, compute, a.staging, b.staging, order).total;
          if (!best_ || cycles < best_->cycles) best_ = {{blocking, a.staging, b.staging, order}, cycles};
        }
      }
    }
  }

  MatmulChoices<Range> bounds_;
  bool is_three_by_three_;
  int64_t max_k_tiles_;
  bool is_mdl_;
  const Room& room_;
  const cost::MatmulCost& cost_;
  std::optional<Scored> best_;
  Options a_options_;
  Options b_options_;
  int64_t blockings_ = 0;
};

}  // namespace

std::optional<Scored> search_exhaustively(const MatmulProblem& problem, const Room& room, const cost::MatmulCost& cost,
                                          std::optional<Scored> to_beat) {
  Exhaustive search(problem, room, cost, to_beat);
  // Kernels for the special schedules are written for shares without tails.
  if (problem.schedule != MatmulSchedule::kInnerProduct) {
    if (const auto regular = search.run(true)) return regular;
  }
  return search.run(false);
}

}  // namespace belay::tiling::matmul
