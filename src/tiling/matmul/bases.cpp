// Candidate base blocks for one share.
#include <bit>

#include "tiling/matmul/rough_cost.h"
#include "tiling/matmul/search.h"

namespace belay::tiling::matmul {
namespace {

constexpr int64_t kUsualHeight = 512;
constexpr int64_t kLargestSide = 1024;
constexpr int64_t kSidesTried = 3;
constexpr int64_t kAreaGivenUp = 3;
constexpr int64_t kUsualSide = 256;
constexpr double kLongRowBytes = 4096;
constexpr double kSeveralColumnsFactor = 1.1;
constexpr double kSharedColumnsFactor = 1.01;
constexpr int64_t kMostTilesToBalance = 4;  // with more, a short last tile matters less than a round size

// The base that cuts `single` into the fewest tiles of at most `cap`; 0 if the bounds allow none. It stays a whole
// number of lines if `cap` is, and if that leaves the last tile not too short.
int64_t base_within(const Axis& axis, int64_t single, int64_t cap, int64_t line_mask = 0) {
  cap = std::min(cap, axis.base_max);
  if (cap < axis.padded(axis.base_min)) return cap < axis.base_min ? 0 : axis.base_min;
  cap &= -axis.base_unit;
  const int64_t tiles = ceil_div(single, cap);
  const int64_t even = axis.padded(ceil_div(single, tiles));
  if (tiles > 1 && (even & line_mask) != 0 && (cap & line_mask) == 0 && 3 * even > 2 * cap) return cap;
  return std::max(axis.base_min, tiles <= kMostTilesToBalance || even * tiles == single ? even : cap);
}

// The next power of two down.
int64_t below(int64_t size) { return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size - 1))); }

class BaseSearch {
 public:
  BaseSearch(const Share& share, const Room& room, const cost::MatmulCost& cost, Blockings& best)
      : share_(share), room_(room), cost_(cost), best_(best), rough_(share, room, cost) {}

  void run() { offer_for_long_rows(offer_large()); }

 private:
  // For a few heights: the widest block that L0C holds, and half of that, which leaves room for more of K or for a
  // second C. Returns the least of them.
  int64_t offer_large() {
    const int64_t area = room_.max_c_elements();
    const int64_t least_width =
        std::max(room_.n.base_min, std::min(room_.n.padded(share_.n), area > 16384 ? int64_t{128} : 32));
    // A taller block pays only if it makes the rows of A longer.
    const int64_t height = cost_.a().k_is_contiguous ? kUsualHeight : kLargestSide;
    int64_t cap_m = std::max(room_.m.base_min, std::min(height, area / least_width));
    for (int64_t tried = 1;; ++tried) {
      const int64_t base_m = base_within(room_.m, share_.m, cap_m, line_mask(cost_.a()));
      if (base_m == 0) return 0;
      offer_widths(base_m, std::min(area / base_m, std::max(kLargestSide, room_.n.base_min)), base_m <= 64 ? 3 : 2);
      // Halving a short side only makes the other operand's copies more frequent.
      if (((base_m <= 64 || tried >= kSidesTried) && largest_area_ > 0) || base_m == room_.m.base_min) return base_m;
      cap_m = std::max(room_.m.base_min, below(base_m));
    }
  }

  // Each row that starts inside a line of L2 is dear, and L1 has room for long ones only if they are few.
  void offer_for_long_rows(int64_t least_height_tried) {
    const int64_t cap_m = side_for_long_rows(cost_.a(), room_.m);
    const int64_t cap_n = side_for_long_rows(cost_.b(), room_.n);
    const bool copies_are_capped = std::min(room_.max_a_copy_bytes, room_.max_b_copy_bytes) < room_.limit.l1;
    const int64_t least_width_tried = copies_are_capped ? kUsualSide : 64;
    if (cap_m >= std::min(share_.m, least_height_tried) && cap_n >= std::min(share_.n, least_width_tried)) return;
    const auto offer_height = [&](int64_t cap, int64_t widths) {
      const int64_t base_m = base_within(room_.m, share_.m, cap);
      if (base_m != 0) offer_widths(base_m, std::min(cap_n, room_.max_c_elements() / base_m), widths);
    };
    offer_height(cap_m, 2);
    // Rows of half the length, for half as many instructions.
    if (2 * cap_m < least_height_tried) offer_height(2 * (cap_m & -room_.m.base_unit), 1);
  }

  // Two buffers of such rows take half of L1.
  int64_t side_for_long_rows(const cost::MatmulCost::Operand& operand, const Axis& axis) const {
    if (operand.k_row_start_cycles == 0) return kUsualSide;
    const double row_bytes = std::min(static_cast<double>(share_.k) * operand.bytes_per_element, kLongRowBytes);
    const auto rows = static_cast<int64_t>(static_cast<double>(room_.limit.l1) / (4 * row_bytes));
    return std::max(axis.padded(axis.base_min), std::min(rows, kUsualSide));
  }

  // Rows that end inside a line take more room in L2, which matters once it is full.
  int64_t line_mask(const cost::MatmulCost::Operand& operand) const {
    return cost_.overflows_l2() && !operand.k_is_contiguous ? operand.rows.piece_mask : 0;
  }

  void offer_widths(int64_t base_m, int64_t cap_n, int64_t count) {
    for (int64_t offered = 0; offered < count;) {
      const int64_t base_n = base_within(room_.n, share_.n, cap_n, line_mask(cost_.b()));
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
    const double cycles = rough_.cycles(blocking, best_.limit_within(kBlockingMargin));
    if (best_.would_take(cycles)) best_.offer(cycles * irregularity_of(blocking, room_), blocking);
    largest_area_ = std::max(largest_area_, base_m * base_n);
    return true;
  }

  const Share& share_;
  const Room& room_;
  const cost::MatmulCost& cost_;
  Blockings& best_;
  RoughCost rough_;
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
  const Share share{blocking.blocks, blocking.m.single, blocking.n.single, blocking.k.single};
  // A kernel that stores C's blocks itself may follow them only along M.
  const double for_columns = room.has_c_on_chip && blocking.n.tiles > 1 ? kSeveralColumnsFactor : 1;
  // And one that is given a few cores may share only M among them.
  const double for_shares = !room.has_all_cores && share.n < room.n.length ? kSharedColumnsFactor : 1;
  return (is_whole(blocking.m) && is_whole(blocking.n) ? 1 : factor) * (divides_matrix(share, room) ? 1 : factor) *
         for_columns * for_shares;
}

}  // namespace belay::tiling::matmul
