// CastDequant from int16 to bytes, which fills one half of each block.
#include <bit>
#include <cmath>

#include "kernel/vector/vector_unit.h"
#include "library/kernel/routine.h"

namespace belay::kernel {
namespace {

using library::Routine;

constexpr uint64_t kHalfBlockBytes = 16;
constexpr uint64_t kSourceLanes = 128;
using LaneFactors = std::array<uint64_t, kHalfBlockBytes>;

LaneFactors factors_for(const Routine& routine, bool has_one_per_lane, DataType result) {
  const View given = routine.core.control.dequant_factors;
  routine.require(given.space == (has_one_per_lane ? Space::kUnified : Space::kImmediate),
                  "with isVecDeq {} needs the form of SetDeqScale that takes {}", has_one_per_lane,
                  has_one_per_lane ? "a tensor" : "a scale, an offset and a signMode");
  LaneFactors factors;
  factors.fill(given.address);
  if (has_one_per_lane) load(routine.call, given, factors.data(), sizeof(factors));
  const bool is_signed = result == DataType::kInt8;
  routine.require(std::ranges::all_of(factors, [&](uint64_t each) { return (each >> 46 & 1) == is_signed; }),
                  "gives {} only with a signMode of {}", name_of(result), is_signed);
  return factors;
}

// The scale has 10 bits of fraction, and the offset 9 bits.
double scaled(double value, uint64_t factors, DataType result) {
  const auto scale = std::bit_cast<float>(static_cast<uint32_t>(factors) & 0xFFFFE000);
  const int64_t offset = static_cast<int64_t>(factors << 18) >> 55;
  const double product =
      std::clamp(std::nearbyint(static_cast<double>(static_cast<float>(value) * scale)), -256.0, 255.0);
  const double least = result == DataType::kInt8 ? INT8_MIN : 0;
  return std::clamp(product + static_cast<double>(offset), least, least + UINT8_MAX);
}

}  // namespace

void cast_dequant(const LibraryCall& call, const Strided& dst, const Strided& src, const Extent& extent,
                  bool has_one_per_lane, bool fills_high_half) {
  if (library::is_skipped()) return;
  Routine routine(call, src.view.type);
  routine.require_type_in(isa::set_of(DataType::kInt8, DataType::kUint8), dst.view, "its result");
  const LaneFactors factors = factors_for(routine, has_one_per_lane, dst.view.type);
  const isa::Lanes lanes = resolve(routine.core, call, extent, kSourceLanes);
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    for (uint64_t lane = 0, end = 0; lane < kSourceLanes; lane = std::max(end, lane + 1)) {
      const uint64_t block_end = round_up(lane + 1, kHalfBlockBytes);
      for (end = lane; end < block_end && end < lanes.span(repeat) && lanes.is_active(end);) ++end;
      if (end == lane) continue;
      const auto part = [&](const Strided& side, uint64_t first) {
        const uint64_t blocks = repeat * side.repeat_stride + lane / kHalfBlockBytes * side.block_stride;
        const View block = advanced(side.view, blocks * arch::kBlockBytes, side.view.type);
        return library::unaligned(
            routine.flat(library::from_element(block, first + lane % kHalfBlockBytes), end - lane));
      };
      routine.map_lanes({part(dst, fills_high_half ? kHalfBlockBytes : 0)}, {part(src, 0)}, [&](auto out, auto in) {
        for (size_t i = 0; i < out[0].size(); ++i)
          out[0][i] = scaled(in[0][i], factors[lane % kHalfBlockBytes + i], dst.view.type);
      });
    }
  }
}

}  // namespace belay::kernel
