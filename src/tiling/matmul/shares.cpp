// Candidate ways to share a matmul among blocks.
#include <cmath>

#include "tiling/matmul/search.h"

namespace belay::tiling::matmul {
namespace {

constexpr double kUsualRowElements = 256;

constexpr double kHopeless = 1e300;

class Ranking {
 public:
  Ranking(const Room& room, const cost::MatmulCost& cost)
      : room_(room),
        cost_(cost),
        irregular_(irregularity_factor(room)),
        usual_base_(std::sqrt(static_cast<double>(room.max_c_elements()))) {}

  void offer(int64_t m, int64_t n, int64_t k) {
    const Share share{ceil_div(room_.m.length, m) * ceil_div(room_.n.length, n) * ceil_div(room_.k.length, k), m, n, k};
    const cost::Rates& rates = cost_.rates();
    const double loading = loads(cost_.a(), m, n, k) + loads(cost_.b(), n, m, k);
    const double core =
        cost_.waves(share.blocks) *
        (cost::overlapped(cost_.arithmetic_cycles(m, n, k), loading, rates) + cost_.write_out_cycles(m, n));
    const double hbm =
        cost_.hbm_cycles() + cost_.refetch_cycles(passes(m), passes(n), cost_.streaming_order(passes(m), passes(n)));
    double score = cost_.start_cycles(share.blocks) + cost::overlapped(core, hbm, rates);
    if (!best.would_take(score)) return;  // what follows only raises it
    if (!divides_matrix(share, room_)) score *= irregular_;
    if (!is_whole_bases(room_.m, m) || !is_whole_bases(room_.n, n)) score *= irregular_;
    best.offer(room_.could_hold_l1_operands(m, n, k) ? score : kHopeless, share);
  }

  bool has(int64_t m, int64_t n, int64_t k) const {
    return std::ranges::any_of(
        best, [&](const auto& entry) { return entry.item.m == m && entry.item.n == n && entry.item.k == k; });
  }

  Shortlist<Share, 3> best;

 private:
  static bool is_whole_bases(const Axis& axis, int64_t single) {
    return axis.base_min != axis.base_max || single % axis.base_min == 0;
  }

  double passes(int64_t other) const { return std::max(1.0, static_cast<double>(other) / usual_base_); }

  double loads(const cost::MatmulCost::Operand& operand, int64_t own, int64_t other, int64_t k) const {
    const int64_t width = operand.k_is_contiguous ? k : own;
    const double row_elements = std::min(static_cast<double>(width), kUsualRowElements);
    const double warm = cost_.streaming(operand, row_elements, other);
    const double waiting = std::max(0.0, cost::MatmulCost::cold_cycles_per_element(operand, width) - warm);
    return static_cast<double>(own * k) *
           (waiting + passes(other) * (warm + cost_.misalignment(operand, row_elements, 0)));
  }

  const Room& room_;
  const cost::MatmulCost& cost_;
  double irregular_;
  double usual_base_;  // the side that a base block will probably have
};

// Calls visit(share, blocks left for the other axes) for each share that is the smallest to leave that many.
template <typename Visitor>
void for_each_single(const Axis& axis, int64_t max_blocks, Visitor visit) {
  for (int64_t blocks = max_blocks; blocks >= 1;) {
    const int64_t single = axis.single_for(blocks);
    if (single == 0) return;
    const int64_t left = max_blocks / ceil_div(axis.length, single);
    visit(single, left);
    blocks = max_blocks / (left + 1);
  }
}

// The nearest share from `single` up to twice that which divides the axis, into whole base blocks if those are fixed.
int64_t regular_single(const Axis& axis, int64_t single) {
  if (axis.is_placed_in_l1 && axis.single_max >= axis.length) return axis.length;
  const int64_t unit = axis.base_min == axis.base_max ? axis.base_min : 1;
  const int64_t most = ceil_div(axis.length, single);
  for (int64_t blocks = most; 2 * blocks >= most && blocks >= 1; --blocks) {
    if (axis.length % (blocks * unit) == 0 && axis.single_for(blocks) * blocks == axis.length)
      return axis.length / blocks;
  }
  return single;
}

// Rounded up to the alignment of the operand's rows, if they run along this axis.
int64_t in_whole_lines(const Axis& axis, const cost::MatmulCost::Operand& operand, int64_t single) {
  const int64_t rounded = ((single - 1) | operand.rows.piece_mask) + 1;
  return operand.k_is_contiguous || rounded > axis.single_max || rounded % axis.single_unit != 0 ? single : rounded;
}

// Starting a core takes time, so a small problem is quickest on few. The sum of starting and working is least where the
// two are equal; `work` leaves some out, and is doubled for that. A caller who names only some of the cores may count
// on them all.
int64_t blocks_worth_starting(const Room& room, const cost::MatmulCost& cost) {
  if (!room.has_all_cores || room.has_matrix_on_chip || room.has_fixed_base()) return room.max_blocks;
  const auto [m, n, k] = std::array{room.m.length, room.n.length, room.k.length};
  const double work = cost.arithmetic_cycles(m, n, k) + cost.write_out_cycles(m, n) +
                      static_cast<double>(k) * (static_cast<double>(m) * cost.a().cold_cycles_per_element +
                                                static_cast<double>(n) * cost.b().cold_cycles_per_element);
  const double dispatch = cost.start_cycles(1) - cost.start_cycles(0);
  const auto most = static_cast<double>(room.max_blocks);
  if (work >= dispatch * most * most) return room.max_blocks;
  const int64_t least =
      ceil_div(m, room.m.single_max) * ceil_div(n, room.n.single_max) * ceil_div(k, room.k.single_max);
  return std::min(room.max_blocks, std::max(least, static_cast<int64_t>(std::sqrt(2 * work / dispatch) + 1)));
}

}  // namespace

[[gnu::flatten]] Shortlist<Share, 3> promising_shares(const Room& room, const cost::MatmulCost& cost) {
  Ranking ranking(room, cost);
  if (room.max_blocks == 1) {
    ranking.best.offer(0, {1, room.m.length, room.n.length, room.k.length});
    return ranking.best;
  }
  for_each_single(room.k, blocks_worth_starting(room, cost), [&](int64_t k, int64_t blocks_for_c) {
    int64_t previous_n = 0;
    for_each_single(room.m, blocks_for_c, [&](int64_t m, int64_t blocks_for_n) {
      const int64_t n = room.n.single_for(blocks_for_n);
      if (n != 0 && n != previous_n) ranking.offer(m, n, k);
      previous_n = n;
    });
  });

  const auto offer_if_new = [&](int64_t m, int64_t n, int64_t k) {
    if (m != 0 && n != 0 && k != 0 && !ranking.has(m, n, k)) ranking.offer(m, n, k);
  };
  const Shortlist<Share, 3> largest_grids = ranking.best;
  for (const auto& [score, share] : largest_grids)
    offer_if_new(regular_single(room.m, share.m), regular_single(room.n, share.n), regular_single(room.k, share.k));
  const Share& first = largest_grids.best().item;
  offer_if_new(in_whole_lines(room.m, cost.a(), first.m), in_whole_lines(room.n, cost.b(), first.n), first.k);
  // Two blocks on one cube core take turns, which may lose to a single block.
  if (cost.waves(2) > 1) offer_if_new(room.m.single_for(1), room.n.single_for(1), room.k.single_for(1));
  return ranking.best;
}

}  // namespace belay::tiling::matmul
