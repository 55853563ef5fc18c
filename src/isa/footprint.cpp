#include "isa/footprint.h"

namespace belay::isa {

uint64_t Operand::reach_of_any() const {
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

}  // namespace belay::isa
