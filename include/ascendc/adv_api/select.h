// The high-level Select: where the mask element is zero it takes src0, elsewhere src1. One of the two is a scalar.
#pragma once

#include "basic_api/vector_mask.h"

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

#define BELAY_SELECT_BY_BYTES(Name, First, Second)                                                                 \
  template <typename T, typename U, bool isReuseMask = true>                                                       \
  void Name(const LocalTensor<T>& dst, First src0, Second src1, const LocalTensor<U>& mask,                        \
            const LocalTensor<uint8_t>& sharedTmpBuffer, const SelectWithBytesMaskShapeInfo& info, BELAY_CALLER) { \
    namespace k = belay::kernel;                                                                                   \
    k::select_by_bytes({#Name, where}, dst.view(), k::source(src0), k::source(src1), mask.view(),                  \
                       sharedTmpBuffer.view(), info.firstAxis, info.srcLastAxis, info.maskLastAxis, isReuseMask);  \
  }

BELAY_SELECT_BY_BYTES(Select, const LocalTensor<T>&, belay::kernel::Scalar<T>)
BELAY_SELECT_BY_BYTES(Select, belay::kernel::Scalar<T>, const LocalTensor<T>&)
BELAY_SELECT_BY_BYTES(SelectWithBytesMask, const LocalTensor<T>&, belay::kernel::Scalar<T>)
BELAY_SELECT_BY_BYTES(SelectWithBytesMask, belay::kernel::Scalar<T>, const LocalTensor<T>&)
#undef BELAY_SELECT_BY_BYTES

}  // namespace AscendC
