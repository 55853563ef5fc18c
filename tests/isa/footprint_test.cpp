#include "isa/footprint.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

namespace belay::isa {
namespace {

uint64_t any_below(uint64_t end) { return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, end)); }

Operand any_operand() {
  const uint64_t lane_bits = uint64_t{4} << any_below(4);
  const uint64_t repeats = 1 + any_below(4);
  const uint64_t form = any_below(3);
  return {.lane_bits = static_cast<uint8_t>(lane_bits),
          .block_lanes_log2 = static_cast<uint8_t>(std::countr_zero(256 / lane_bits)),
          .block_stride_bytes = 32 * any_below(3),
          .repeat_stride_bytes = 32 * any_below(10),
          .lanes = form == 0   ? Lanes::count(1 + any_below(200), 64)
                   : form == 1 ? Lanes::rows(repeats, 1 + any_below(64))
                               : Lanes::masked(repeats, *rc::gen::nonZero<uint64_t>(), any_below(4))};
}

using Offsets = std::map<std::pair<uint64_t, uint64_t>, uint64_t>;

// One lane at a time, straight from the definition.
Offsets lane_offsets(const Operand& operand) {
  Offsets offsets;
  const uint64_t block_lanes = 256 / operand.lane_bits;
  for (uint64_t repeat = 0; repeat < operand.lanes.repeats; ++repeat) {
    for (uint64_t lane = 0; lane < operand.lanes.span(repeat); ++lane) {
      if (!operand.lanes.is_active(lane)) continue;
      offsets[{repeat, lane}] =
          8 * (repeat * operand.repeat_stride_bytes + lane / block_lanes * operand.block_stride_bytes) +
          lane % block_lanes * operand.lane_bits;
    }
  }
  return offsets;
}

RC_GTEST_PROP(Footprint, RunsCoverExactlyTheActiveLanes, ()) {
  const Operand operand = any_operand();
  Offsets visited;
  for (uint64_t repeat = 0; repeat < operand.lanes.repeats; ++repeat) {
    operand.for_each_run(repeat, [&](uint64_t lane, uint64_t count, uint64_t offset_bits) {
      for (uint64_t i = 0; i < count; ++i) visited[{repeat, lane + i}] = offset_bits + i * operand.lane_bits;
    });
  }
  RC_ASSERT(visited == lane_offsets(operand));
}

RC_GTEST_PROP(Footprint, ReachEndsWithTheFurthestActiveLane, ()) {
  const Operand operand = any_operand();
  uint64_t end_bits = 0;
  for (const auto& [lane, offset_bits] : lane_offsets(operand))
    end_bits = std::max(end_bits, offset_bits + operand.lane_bits);
  RC_ASSERT(operand.reach_bytes() == (end_bits + 7) / 8);
}

RC_GTEST_PROP(Footprint, DenseMeansOneUnbrokenArray, ()) {
  const Operand operand = any_operand();
  uint64_t next_bits = 0;
  bool unbroken = true;
  for (const auto& [lane, offset_bits] : lane_offsets(operand))
    unbroken = std::exchange(next_bits, next_bits + operand.lane_bits) == offset_bits && unbroken;
  RC_ASSERT(!operand.is_dense() || unbroken);
}

}  // namespace
}  // namespace belay::isa
