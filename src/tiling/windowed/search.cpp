// Both searches walk the same loops, from large sizes to small. The quick one takes longer strides, and leaves a loop
// once time has begun to rise.
#include "tiling/windowed/search.h"

#include <bit>
#include <numeric>

#include "tiling/conv_pins.h"

namespace belay::tiling::windowed {
namespace {

// Far above any part's buffers. It keeps made-up capacities from overflowing a product or a step.
constexpr int64_t kMostUsableBytes = 8 << 20;
// How many base blocks the quick search tries below the first that loses.
constexpr int kPatience = 2;
constexpr int kWindowSizesTried = 4;
constexpr int64_t kWidestWindows = 512;

constexpr int64_t whole_fractals(int64_t size) { return size & -kFractalRows; }

// One way for an operand to pass through L1.
struct Staging {
  int64_t step;
  int64_t buffers;
  int64_t bytes;
  cost::StageLoads loads;
};

class Search {
 public:
  Search(const Product& product, const Chip& chip, const Wishes& wishes)
      : p_(product), cost_(product, chip), wishes_(wishes), pins_(wishes.pins), room_(chip.capacity) {
    for (int64_t* bytes : {&room_.l1, &room_.l0a, &room_.l0b, &room_.l0c, &room_.bias_table})
      *bytes = std::clamp<int64_t>(*bytes, 0, kMostUsableBytes);
  }

  Ranking run() {
    // What the quick search finds lets the other skip most tilings.
    try_l0_buffers();
    if (!ranking_.empty() && !has_pins(pins_)) try_whole_windows();
    is_thorough_ = wishes_.exhaustive || has_pins(pins_) || ranking_.empty();
    if (is_thorough_) try_l0_buffers();
    return ranking_;
  }

 private:
  // The quick search's strides miss the sizes that divide a window or are whole windows, which waste least of L1.
  void try_whole_windows() {
    std::optional<int64_t>& columns = p_.sums_positions ? pins_.base_n : pins_.base_k;
    int64_t size = std::min(p_.columns(), kWidestWindows);
    for (int tried = 0; tried < kWindowSizesTried && size > kFractalRows; size = whole_fractals(size - 1)) {
      if (size % p_.window != 0 && p_.window % size != 0) continue;
      if (!p_.sums_positions && p_.k % size != 0) continue;
      columns = size;
      try_l0_buffers();
      size = below(size) + 1;
      ++tried;
    }
    columns.reset();
  }

  // L0A and L0B give up their second buffers only if nothing else fits.
  void try_l0_buffers() {
    for (const auto& [a, b] : {std::pair(2, 2), {2, 1}, {1, 2}, {1, 1}}) {
      if (!allows(pins_.l0a_buffers, a) || !allows(pins_.l0b_buffers, b)) continue;
      for (const int64_t c : {2, 1}) {
        t_ = {.l0a_buffers = a, .l0b_buffers = b, .l0c_buffers = c};
        if (allows(pins_.l0c_buffers, c)) try_n();
      }
      if (!ranking_.empty()) return;
    }
  }

  // The largest size up to `most` that is worth trying for an axis; 0 or less if there is none.
  int64_t size_up_to(int64_t most, int64_t whole, const std::optional<int64_t>& pin) const {
    most = whole_fractals(std::min({most, ceil_to(whole, kFractalRows), kMaxBaseSize}));
    if (pin) return *pin <= most && *pin % kFractalRows == 0 ? *pin : 0;
    if (is_thorough_ || most <= 0) return most;
    return ceil_to(ceil_div(whole, ceil_div(whole, most)), kFractalRows);
  }

  // The quick search goes down by powers of two and the sizes halfway between them.
  int64_t below(int64_t size) const {
    if (is_thorough_ || size <= 1) return size - 1;
    const auto power = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size - 1)));
    return size > power + power / 2 ? power + power / 2 : power;
  }

  // Calls `attempt` with falling sizes. It answers with the least cycles that the size can give, or that it gave.
  double descend(int64_t ConvBlocks::*size, int64_t most, int64_t whole, const std::optional<int64_t>& pin,
                 auto attempt) {
    double least = INFINITY;
    int losses = 0;
    for (t_.*size = size_up_to(most, whole, pin); t_.*size > 0 && (is_thorough_ || losses < kPatience);
         t_.*size = size_up_to(below(t_.*size), whole, pin)) {
      const double cycles = attempt();
      losses = cycles > least ? losses + 1 : 0;
      least = std::min(least, cycles);
    }
    return least;
  }

  void try_n() {
    const int64_t results = room_.l0c / (cost::kAccumulatorBytes * t_.l0c_buffers);
    const int64_t a_elements = room_.l0a / (Product::kElementBytes * t_.l0a_buffers);
    const int64_t b_elements = room_.l0b / (Product::kElementBytes * t_.l0b_buffers);
    const int64_t least_k = std::max(kFractalRows, pins_.base_k.value_or(0));
    const int64_t most_n = std::min({results / kFractalRows, b_elements / least_k,
                                     p_.sums_positions ? kMaxBaseSize : room_.bias_table / cost::kAccumulatorBytes});
    descend(&ConvBlocks::base_n, most_n, p_.n, pins_.base_n, [&] {
      const int64_t most_m = std::min(results / t_.base_n, a_elements / least_k);
      return descend(&ConvBlocks::base_m, most_m, p_.m, pins_.base_m,
                     [&] { return try_k(std::min(a_elements / t_.base_m, b_elements / t_.base_n)); });
    });
  }

  double try_k(int64_t most) {
    const std::optional<int64_t>& pin = pins_.base_k;
    if (p_.sums_positions) return descend(&ConvBlocks::base_k, most, p_.k, pin, [&] { return try_base_block(1); });
    // A convolution's blocks divide K, and L1 is filled in slabs: the least K that is whole windows and whole blocks.
    double least = INFINITY;
    int losses = 0;
    for (t_.base_k = whole_fractals(std::min({most, p_.k, pin.value_or(kMaxBaseSize), kMaxBaseSize}));
         t_.base_k >= std::max(kFractalRows, pin.value_or(0)) && (is_thorough_ || losses < kPatience);
         t_.base_k -= kFractalRows) {
      if (p_.k % t_.base_k != 0 || !allows(pin, t_.base_k)) continue;
      const double cycles = try_base_block(p_.window / std::gcd(p_.window, t_.base_k));
      losses += cycles > least ? 1 : 0;
      least = std::min(least, cycles);
    }
    return least;
  }

  double try_base_block(int64_t slab_steps) {
    const cost::Stages without_loads = cost_.without_loads(t_);
    const double bound = cost_.least_with_loads(without_loads);
    if (wishes_.ranks_all ? !ranking_.would_take(bound) : bound >= ranking_.best_score()) return bound;
    const int64_t room = room_.l1 - (p_.sums_positions ? 0 : t_.base_n * cost::kAccumulatorBytes);
    const int64_t k_blocks = ceil_div(p_.k, t_.base_k);
    Shortlist<ConvBlocks, 1> best;
    const auto combine = [&](const Staging& a, const Staging& b) {
      const auto [fewer, more] = std::minmax(a.step, b.step);
      if (a.bytes + b.bytes > room) return;
      const double cycles = cost_.with_loads(without_loads, a.loads, b.loads).total;
      if (!best.would_take(cycles) || (more != k_blocks && more % fewer != 0)) return;
      std::tie(t_.step_ka, t_.l1a_buffers, t_.step_kb, t_.l1b_buffers) = std::tie(a.step, a.buffers, b.step, b.buffers);
      best.offer(cycles, t_);
    };
    // With a single row or column of blocks, the two orders are one.
    const bool has_two_orders = p_.n > t_.base_n && (p_.m > t_.base_m || p_.slices > 1);
    for (t_.order = 0; t_.order <= (has_two_orders ? 1 : 0); ++t_.order) {
      // B's come in batches, since nothing may be allocated.
      std::array<Staging, 32> batch;
      size_t count = 0;
      const auto combine_batch = [&] {
        for_each_staging(Side::kA, slab_steps, room, [&](const Staging& a) {
          for (size_t i = 0; i < count; ++i) combine(a, batch[i]);
        });
        count = 0;
      };
      for_each_staging(Side::kB, slab_steps, room, [&](const Staging& b) {
        batch[count++] = b;
        if (count == batch.size()) combine_batch();
      });
      if (count != 0) combine_batch();
    }
    if (!best.empty()) {
      ranking_.offer(best.best_score(), best.best().item, [](const ConvBlocks& first, const ConvBlocks& second) {
        return first.base_m == second.base_m && first.base_k == second.base_k && first.base_n == second.base_n;
      });
    }
    return best.best_score();
  }

  // The quick search tries powers of two, half of K and all of it, and the least piece of the image that is whole rows.
  void for_each_staging(Side side, int64_t slab_steps, int64_t room, auto visit) const {
    const bool is_a = side == Side::kA;
    const bool is_image = side == p_.image();
    const int64_t slabs = ceil_div(ceil_div(p_.k, t_.base_k), slab_steps);
    const int64_t most_depth = is_image ? kMaxImageIndex - (p_.sums_positions ? p_.out_width : 0) : room;
    ConvBlocks t = t_;
    int64_t& step = is_a ? t.step_ka : t.step_kb;
    int64_t& buffers = is_a ? t.l1a_buffers : t.l1b_buffers;
    // False if nothing longer can fit.
    const auto try_slabs = [&](int64_t count) {
      step = count * slab_steps;
      if (count > slabs || step * t.base_k > most_depth) return false;
      const int64_t bytes = p_.stage_bytes(side, is_a ? t.base_m : t.base_n, step * t.base_k);
      const bool may_be_single = is_thorough_ || is_image || count == 1 || count == slabs;
      for (buffers = may_be_single ? 1 : 2; buffers <= 2 && bytes * buffers <= room; ++buffers) {
        if (allows(is_a ? pins_.step_ka : pins_.step_kb, step) &&
            allows(is_a ? pins_.l1a_buffers : pins_.l1b_buffers, buffers))
          visit(Staging{step, buffers, bytes * buffers, cost_.loads(side, t)});
      }
      return bytes <= room;
    };
    const int64_t half = ceil_div(slabs, 2);
    int64_t count = 1;
    while (try_slabs(count))
      count = is_thorough_ || count == slabs ? count + 1 : count < half ? std::min(2 * count, half) : slabs;
    if (!is_image || !p_.sums_positions) return;
    // These need fewer rows than shorter pieces may.
    const int64_t in_whole_rows = p_.out_width / std::gcd(p_.out_width, t.base_k);
    for (count = is_thorough_ ? ceil_to(count + 1, in_whole_rows) : in_whole_rows; try_slabs(count) && is_thorough_;)
      count += in_whole_rows;
  }

  const Product& p_;
  cost::WindowedCost cost_;
  Wishes wishes_;
  ConvPins pins_;
  BufferBytes room_;
  bool is_thorough_ = false;
  ConvBlocks t_;  // the tiling that the loops have reached
  Ranking ranking_;
};

}  // namespace

Ranking rank(const Product& product, const Chip& chip, const Wishes& wishes) {
  return Search(product, chip, wishes).run();
}

}  // namespace belay::tiling::windowed
