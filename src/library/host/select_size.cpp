// The CANN-spelled face of tiling::select_scratch.
#include <fmt/format.h>

#include <algorithm>

#include "host/trace.h"
#include "lib/select/selectwithbytesmask_tiling.h"
#include "library/scratch/select_scratch.h"

namespace AscendC {

void GetSelectMaxMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t /*srcTypeSize*/,
                            const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask, uint32_t& maxValue,
                            uint32_t& minValue) {
  const ge::Shape& source = src0Shape.GetShapeSize() == 1 ? src1Shape : src0Shape;
  const int64_t elements = source.GetShapeSize();
  if (elements <= 0 || maskShape.GetShapeSize() <= 0) {
    belay::host::report(belay::Finding::at(
        {}, belay::rule::kSelectContract, belay::Severity::kError,
        fmt::format("Select's scratch size is asked for a source of [{}] and a mask of [{}]; both need elements",
                    fmt::join(source.GetDims(), ","), fmt::join(maskShape.GetDims(), ","))));
    maxValue = minValue = 0;
    return;
  }
  const auto last_axis = [](const ge::Shape& shape) { return shape.GetDim(shape.GetDimNum() - 1); };
  // A size that does not fit becomes the largest that does, which no UB can give; it never wraps to a small one.
  const auto fitted = [](uint64_t value) { return static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX)); };
  const auto scratch = belay::tiling::select_scratch(
      {fitted(elements), maskTypeSize, last_axis(maskShape) != last_axis(source), isReuseMask});
  maxValue = fitted(scratch.max_bytes);
  minValue = fitted(scratch.min_bytes);
}

uint32_t GetSelectMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                             const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask) {
  uint32_t largest = 0;
  uint32_t smallest = 0;
  GetSelectMaxMinTmpSize(src0Shape, src1Shape, srcTypeSize, maskShape, maskTypeSize, isReuseMask, largest, smallest);
  return smallest;
}

uint32_t GetSelectMaxTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                             const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask) {
  uint32_t largest = 0;
  uint32_t smallest = 0;
  GetSelectMaxMinTmpSize(src0Shape, src1Shape, srcTypeSize, maskShape, maskTypeSize, isReuseMask, largest, smallest);
  return largest;
}

}  // namespace AscendC
