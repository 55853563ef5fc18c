#include "isa/footprint.h"

#include <bit>

#include "base/arithmetic.h"

namespace belay::isa {

Lanes Lanes::count(uint64_t total, uint64_t per_repeat) {
  if (total <= per_repeat) return rows(1, total);
  const uint64_t repeats = divide_up(total, per_repeat);
  return {repeats, per_repeat, total - (repeats - 1) * per_repeat};
}

Lanes Lanes::masked(uint64_t repeats, uint64_t low, uint64_t high) {
  const uint64_t span = high != 0 ? 64 + std::bit_width(high) : std::bit_width(low);
  const uint64_t active = std::popcount(low) + std::popcount(high);
  return {repeats, span, span, active != span, {low, high}};
}

uint64_t Operand::reach_bytes() const {
  if (lanes.empty()) return 0;
  const auto end_bits = [&](uint64_t repeat) {
    uint64_t end = offset_bits(repeat, lanes.span(repeat) - 1) + lane_bits;
    if (block_stride_bytes != 0 || lanes.per_repeat <= block_lanes()) return end;
    // Every block is the same one, so the last lane need not be the furthest.
    for_each_run(repeat,
                 [&](uint64_t, uint64_t count, uint64_t bits) { end = std::max(end, bits + count * lane_bits); });
    return end;
  };
  const uint64_t last_repeat = lanes.repeats - 1;
  return divide_up(std::max(end_bits(last_repeat), last_repeat == 0 ? 0 : end_bits(last_repeat - 1)), 8);
}

bool Operand::is_dense() const {
  const bool blocks_touch = lanes.per_repeat <= block_lanes() || 8 * block_stride_bytes == block_lanes() * lane_bits;
  const bool repeats_touch = lanes.repeats <= 1 || 8 * repeat_stride_bytes == lanes.per_repeat * lane_bits;
  return !lanes.has_holes && blocks_touch && repeats_touch && lanes.total_span() * lane_bits % 8 == 0;
}

}  // namespace belay::isa
