// How many bytes of scratch the kernel's high-level Select needs. A scalar source has the shape {1}.
#pragma once

#include <cstdint>

#include "graph/tensor.h"

#pragma GCC visibility push(default)
namespace AscendC {

void GetSelectMaxMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                            const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask, uint32_t& maxValue,
                            uint32_t& minValue);
uint32_t GetSelectMinTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                             const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask);
uint32_t GetSelectMaxTmpSize(const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize,
                             const ge::Shape& maskShape, uint32_t maskTypeSize, bool isReuseMask);

[[deprecated("use GetSelectMaxMinTmpSize")]] inline void GetSelectWithBytesMaskMaxMinTmpSize(
    const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize, const ge::Shape& maskShape,
    uint32_t maskTypeSize, bool isReuseMask, uint32_t& maxValue, uint32_t& minValue) {
  GetSelectMaxMinTmpSize(src0Shape, src1Shape, srcTypeSize, maskShape, maskTypeSize, isReuseMask, maxValue, minValue);
}

[[deprecated("use GetSelectMinTmpSize")]] inline uint32_t GetSelectWithBytesMaskMinTmpSize(
    const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize, const ge::Shape& maskShape,
    uint32_t maskTypeSize, bool isReuseMask) {
  return GetSelectMinTmpSize(src0Shape, src1Shape, srcTypeSize, maskShape, maskTypeSize, isReuseMask);
}

[[deprecated("use GetSelectMaxTmpSize")]] inline uint32_t GetSelectWithBytesMaskMaxTmpSize(
    const ge::Shape& src0Shape, const ge::Shape& src1Shape, uint32_t srcTypeSize, const ge::Shape& maskShape,
    uint32_t maskTypeSize, bool isReuseMask) {
  return GetSelectMaxTmpSize(src0Shape, src1Shape, srcTypeSize, maskShape, maskTypeSize, isReuseMask);
}

}  // namespace AscendC
#pragma GCC visibility pop
