// What the lanes of a warp do together.
#include <bit>

#include "kernel/core.h"
#include "kernel/simt/block.h"
#include "kernel/simt/numbers.h"

namespace belay::kernel::simt {
namespace {

// A lane that is not there gives whatever its register held. This is NaN, or -1.
constexpr uint64_t kAbsentValue = UINT64_MAX;

bool has_lane(const Block::Meeting& meeting, uint32_t lane) { return (meeting.lanes >> lane & 1) != 0; }

// By halves, as the chip does.
std::optional<uint64_t> fold_lanes(const Block::Meeting& meeting, Atomic operation, DataType type, uint32_t first,
                                   uint32_t count) {
  if (count == 1) return has_lane(meeting, first) ? std::optional(meeting.values[first]) : std::nullopt;
  const auto low = fold_lanes(meeting, operation, type, first, count / 2);
  const auto high = fold_lanes(meeting, operation, type, first + count / 2, count / 2);
  return low && high ? combine(operation, type, *low, *high) : low ? low : high;
}

}  // namespace

uint64_t shuffle(Call call, Shuffle kind, uint64_t value, uint32_t lane, int32_t width) {
  Block& block = Block::current(call);
  if (width > kWarpThreads || !std::has_single_bit(static_cast<uint32_t>(width))) {
    Core::current().report(call, rule::kParamRange, Severity::kError,
                           "the width of {} is {}, and must be a power of two up to {}", call.api, width, kWarpThreads);
    width = kWarpThreads;
  }
  const Block::Meeting& meeting = block.meet_warp(call, value);
  const int64_t own = block.lane();
  const int64_t first = own & -width;
  const int64_t source = kind == Shuffle::kIndex  ? first + (lane & (width - 1))
                         : kind == Shuffle::kUp   ? own - lane
                         : kind == Shuffle::kDown ? own + lane
                                                  : own ^ lane;
  if (source >= first + width || (source < first && kind != Shuffle::kXor)) return value;
  return has_lane(meeting, source) ? meeting.values[source] : kAbsentValue;
}

Votes vote(Call call, bool aye) {
  const Block::Meeting& meeting = Block::current(call).meet_warp(call, aye ? 1 : 0);
  uint32_t ayes = 0;
  for (uint32_t lane = 0; lane < kWarpThreads; ++lane) ayes |= static_cast<uint32_t>(meeting.values[lane] & 1) << lane;
  return {meeting.lanes, ayes & meeting.lanes};
}

uint64_t reduce_warp(Call call, isa::Reduction reduction, DataType type, uint64_t value) {
  const Atomic operation = reduction == isa::Reduction::kSum   ? Atomic::kAdd
                           : reduction == isa::Reduction::kMax ? Atomic::kMax
                                                               : Atomic::kMin;
  return fold_lanes(Block::current(call).meet_warp(call, value), operation, type, 0, kWarpThreads).value_or(value);
}

}  // namespace belay::kernel::simt
