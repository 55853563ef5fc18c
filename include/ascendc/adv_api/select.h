// The high-level Select: where the mask element is zero it takes src0, elsewhere src1. One of the two is a scalar.
#pragma once

#include "basic_api/tensor.h"

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

#define BELAY_SELECT_BY_BYTES(Name)                                                                         \
  template <typename T, typename U, bool isReuseMask = true>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, belay::kernel::Scalar<T> src1,           \
            const LocalTensor<U>& mask, const LocalTensor<uint8_t>& sharedTmpBuffer,                        \
            const SelectWithBytesMaskShapeInfo& info, BELAY_CALLER) {                                       \
    belay::kernel::select_by_bytes({#Name, where}, dst.view(), src0.view(), belay::kernel::immediate(src1), \
                                   mask.view(), sharedTmpBuffer.view(), info.firstAxis, info.srcLastAxis,   \
                                   info.maskLastAxis, isReuseMask);                                         \
  }                                                                                                         \
  template <typename T, typename U, bool isReuseMask = true>                                                \
  void Name(const LocalTensor<T>& dst, belay::kernel::Scalar<T> src0, const LocalTensor<T>& src1,           \
            const LocalTensor<U>& mask, const LocalTensor<uint8_t>& sharedTmpBuffer,                        \
            const SelectWithBytesMaskShapeInfo& info, BELAY_CALLER) {                                       \
    belay::kernel::select_by_bytes({#Name, where}, dst.view(), belay::kernel::immediate(src0), src1.view(), \
                                   mask.view(), sharedTmpBuffer.view(), info.firstAxis, info.srcLastAxis,   \
                                   info.maskLastAxis, isReuseMask);                                         \
  }

BELAY_SELECT_BY_BYTES(Select)
BELAY_SELECT_BY_BYTES(SelectWithBytesMask)
#undef BELAY_SELECT_BY_BYTES

}  // namespace AscendC
