#include "tiling/matmul/bases.h"

#include <bit>

namespace belay::tiling::matmul {
namespace {

constexpr int64_t kLargestSide = 512;
constexpr int64_t kSidesTried = 3;
constexpr int64_t kAreaGivenUp = 3;
constexpr int64_t kMostTilesToBalance = 4;  // with more, a short last tile matters less than a round size

// The base that cuts `single` into the fewest tiles of at most `cap`; 0 if the bounds allow none.
int64_t base_within(const Axis& axis, int64_t single, int64_t cap) {
  cap = std::min(cap, axis.base_max);
  if (cap < axis.padded(axis.base_min)) return cap < axis.base_min ? 0 : axis.base_min;
  cap &= -axis.base_unit;
  const int64_t tiles = ceil_div(single, cap);
  const int64_t even = axis.padded(ceil_div(single, tiles));
  return std::max(axis.base_min, tiles <= kMostTilesToBalance || even * tiles == single ? even : cap);
}

// The next power of two down.
int64_t below(int64_t size) { return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size - 1))); }

class BaseSearch {
 public:
  BaseSearch(const Share& share, const Room& room, const cost::MatmulCost& cost, Blockings& best)
      : share_(share), room_(room), cost_(cost), best_(best) {}

  // For a few heights: the widest block that L0C holds, and half of that, which leaves room for more of K or for a
  // second C.
  void run() {
    const int64_t area = room_.max_c_elements();
    const int64_t least_width =
        std::max(room_.n.base_min, std::min(room_.n.padded(share_.n), area > 16384 ? int64_t{128} : 32));
    int64_t cap_m = std::max(room_.m.base_min, std::min(kLargestSide, area / least_width));
    for (int64_t tried = 0; tried < kSidesTried || largest_area_ == 0; ++tried) {
      const int64_t base_m = base_within(room_.m, share_.m, cap_m);
      if (base_m == 0) return;
      offer_widths(base_m, std::min(area / base_m, std::max(kLargestSide, room_.n.base_min)));
      // Halving a short side only makes the other operand's copies more frequent.
      if (base_m <= 64 && largest_area_ > 0) return;
      if (base_m == room_.m.base_min) return;
      cap_m = std::max(room_.m.base_min, below(base_m));
    }
  }

 private:
  void offer_widths(int64_t base_m, int64_t cap_n) {
    for (int64_t offered = 0; offered < (base_m <= 64 ? 3 : 2);) {
      const int64_t base_n = base_within(room_.n, share_.n, cap_n);
      if (base_n == 0) return;
      // Under a third of the area that fitted before means many more instructions, and more traffic too.
      if (base_m > 64 && kAreaGivenUp * base_m * base_n < largest_area_) return;
      offered += offer(base_m, base_n) ? 1 : 0;
      if (base_n <= 64 && offered > 0) return;
      cap_n = below(base_n);
    }
  }

  bool offer(int64_t base_m, int64_t base_n) {
    Blocking blocking{share_.blocks, Cut(share_.m, base_m), Cut(share_.n, base_n)};
    int64_t base_k = base_within(room_.k, share_.k, room_.max_base_k(base_m, base_n, 2, 2, 2) & -room_.k.base_unit);
    if (base_k == 0) {
      base_k = room_.k.base_min;
      const int64_t needed_k = room_.k.padded(base_k);
      if (room_.max_base_k(base_m, base_n, 1, 1, 1) < needed_k) return false;
      blocking.l0a_buffers = room_.max_base_k(base_m, base_n, 2, 1, 1) < needed_k ? 1 : 2;
      blocking.l0b_buffers = room_.max_base_k(base_m, base_n, 1, 2, 1) < needed_k ? 1 : 2;
    }
    blocking.k = Cut(share_.k, base_k);
    blocking.l0c_buffers = blocking.m.tiles * blocking.n.tiles > 1 && room_.fits_two_in_l0c(base_m, base_n) ? 2 : 1;
    const double cycles = rough_cycles(blocking);
    if (best_.would_take(cycles)) best_.offer(cycles * irregularity_of(blocking, room_), blocking);
    largest_area_ = std::max(largest_area_, base_m * base_n);

    return true;
  }

  // One pass over an operand, in copies as long as they usefully can be.
  double pass_cycles(const cost::MatmulCost::Operand& operand, const Cut& own, const Cut& other, const Cut& k) const {
    const auto row_elements = operand.k_is_contiguous
                                  ? static_cast<double>(k.single)
                                  : static_cast<double>(own.single) / static_cast<double>(own.tiles);
    return static_cast<double>(own.single * k.single) * cost_.cycles_per_element(operand, row_elements, other.single);
  }

  static double cold_pass_cycles(const cost::MatmulCost::Operand& operand, const Cut& own, const Cut& k,
                                 double warm_cycles) {
    const double cold =
        cost::MatmulCost::cold_cycles_per_element(operand, operand.k_is_contiguous ? k.single : own.single);
    return std::max(warm_cycles, static_cast<double>(own.single * k.single) * cold);
  }

  double rough_cycles(const Blocking& blocking) const {
    const auto& [blocks, m, n, k, l0a_buffers, l0b_buffers, l0c_buffers] = blocking;
    const cost::Compute compute = cost_.compute(blocking);
    const double a_pass = pass_cycles(cost_.a(), m, n, k);
    const double b_pass = pass_cycles(cost_.b(), n, m, k);
    const int64_t a_block = room_.a_block_bytes(blocking);
    const int64_t b_block = room_.b_block_bytes(blocking);
    const int64_t l1 = room_.l1_bytes_for_operands(n.base);
    // Whichever operand saves more by staying in L1 does, if a whole line of its base blocks fits there.
    const double a_again = a_pass * static_cast<double>(n.tiles - 1);
    const double b_again = b_pass * static_cast<double>(m.tiles - 1);
    const double saved = std::max(a_block * k.tiles * std::min<int64_t>(m.tiles, 2) + 2 * b_block <= l1 ? a_again : 0,
                                  b_block * k.tiles * std::min<int64_t>(n.tiles, 2) + 2 * a_block <= l1 ? b_again : 0);
    const double loading = cold_pass_cycles(cost_.a(), m, k, a_pass) + cold_pass_cycles(cost_.b(), n, k, b_pass) +
                           a_again + b_again - saved;
    const double first =
        (a_pass / static_cast<double>(m.tiles) + b_pass / static_cast<double>(n.tiles)) / static_cast<double>(k.tiles);
    const cost::Rates& rates = cost_.rates();
    const double core = first + compute.last_write_out +
                        cost::overlapped(std::max(compute.cycles, compute.scalar), loading - first, rates);
    return cost_.start_cycles(blocks) + cost::overlapped(cost_.waves(blocks) * core, cost_.hbm_cycles(), rates);
  }

  const Share& share_;
  const Room& room_;
  const cost::MatmulCost& cost_;
  Blockings& best_;
  int64_t largest_area_ = 0;
};

}  // namespace

[[gnu::flatten]] void offer_bases(const Share& share, const Room& room, const cost::MatmulCost& cost, Blockings& best) {
  BaseSearch(share, room, cost, best).run();
}

Blocking smallest_blocking(const Share& share, const Room& room) {
  return {share.blocks,
          Cut(share.m, room.m.base_min),
          Cut(share.n, room.n.base_min),
          Cut(share.k, room.k.base_min),
          1,
          1,
          1};
}

double irregularity_of(const Blocking& blocking, const Room& room) {
  const auto is_whole = [](const Cut& cut) { return cut.tiles == 1 || cut.tiles * cut.base == cut.single; };
  const double factor = irregularity_factor(room);
  return (is_whole(blocking.m) && is_whole(blocking.n) ? 1 : factor) *
         (divides_matrix({blocking.blocks, blocking.m.single, blocking.n.single, blocking.k.single}, room) ? 1
                                                                                                           : factor);
}

}  // namespace belay::tiling::matmul
