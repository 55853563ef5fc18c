// The SoftMax family. Each works on the rows of a matrix, and keeps a 32-byte block of each statistic for each row.
#pragma once

#include "basic_api/library_glue.h"
#include "belay/abi/kernel/softmax_tiling.h"

namespace AscendC {

struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

struct SoftMaxParams {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  uint32_t loopCnt = 1;
  uint32_t splitMeanCnt = 8;
  float alpha = 0.9375F;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

}  // namespace AscendC

namespace belay::kernel {

// The shape comes from the argument, or else from the source's ShapeInfo, or else from the tiling.
template <typename Tiling>
SoftmaxLayout softmax_layout(const AscendC::SoftMaxShapeInfo& given, const AscendC::ShapeInfo& info,
                             const Tiling& tiling, bool is_nz = false, const AscendC::SoftmaxConfig& config = {}) {
  Matrix shape{tiling.srcM, tiling.srcK, tiling.srcK};
  if (given.srcM != 0 && given.srcK != 0) {
    shape = {given.srcM, given.oriSrcK, given.srcK};
  } else if (info.shapeDim != 0 && info.shape[info.shapeDim - 1] != 0) {
    const uint32_t pitch = info.shape[info.shapeDim - 1];
    shape = {GetShapeSize(info) / pitch,
             info.originalShapeDim != 0 ? info.originalShape[info.originalShapeDim - 1] : pitch, pitch};
  }
  const bool is_constant = config.oriSrcM != 0 && config.oriSrcK != 0;
  if (is_constant) shape.columns = config.oriSrcK;
  return {shape, is_nz, config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC, is_constant};
}

}  // namespace belay::kernel

namespace AscendC {

#define BELAY_TENSOR belay::kernel::AnyLocalTensor
#define BELAY_SHAPED const belay::kernel::Shaped&
#define BELAY_SHAPE const SoftMaxShapeInfo& shape = {}
#define BELAY_OPTIONS                                                                 \
  bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
       const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG

// In the forms with half data and float statistics CANN ignores T, so it may name either.
BELAY_LIBRARY_CALL(SoftMax, (typename T = void, BELAY_OPTIONS),
                   (BELAY_TENSOR dst, BELAY_TENSOR sum, BELAY_TENSOR max, BELAY_SHAPED src),
                   (const tiling::SoftMaxTiling& tiling, BELAY_SHAPE), (false, nullptr, isBasicBlock), softmax,
                   dst.view(), src.view, {sum.view(), max.view(), {}},
                   k::softmax_layout(shape, src.info, tiling, isDataFormatNZ, config))

BELAY_LIBRARY_CALL(SoftMax,
                   (typename T, bool isReuseSource = false, bool isBasicBlock = false,
                    const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, bool isDataFormatNZ = false),
                   (const LocalTensor<T>& dst, BELAY_SHAPED src), (const tiling::SoftMaxTiling& tiling, BELAY_SHAPE),
                   (false, nullptr, isBasicBlock), softmax, dst.view(), src.view, {},
                   k::softmax_layout(shape, src.info, tiling, isDataFormatNZ, config))

BELAY_LIBRARY_CALL(SimpleSoftMax, (typename T = void, BELAY_OPTIONS),
                   (BELAY_TENSOR dst, BELAY_TENSOR sum, BELAY_TENSOR max, BELAY_SHAPED src),
                   (const tiling::SoftMaxTiling& tiling, BELAY_SHAPE), (false, nullptr, isBasicBlock), simple_softmax,
                   dst.view(), src.view, {sum.view(), max.view(), {}},
                   k::softmax_layout(shape, src.info, tiling, isDataFormatNZ, config))

BELAY_LIBRARY_CALL(LogSoftMax, (typename T, bool isReuseSource = false, bool isDataFormatNZ = false),
                   (const LocalTensor<T>& dst, BELAY_TENSOR sum, BELAY_TENSOR max, BELAY_SHAPED src),
                   (const tiling::LogSoftMaxTiling& tiling, BELAY_SHAPE), (), softmax, dst.view(), src.view,
                   {sum.view(), max.view(), {}}, k::softmax_layout(shape, src.info, tiling, isDataFormatNZ))

// `Template` has the template parameters before the usual options, `Outputs` the parameters before the sum,
// and `After` those between the tiling and the shape, each with a comma.
#define BELAY_FLASH(Name, Template, Outputs, After, dst, is_update, own_max)                                           \
  BELAY_LIBRARY_CALL(Name, (BELAY_UNWRAP Template, BELAY_OPTIONS),                                                     \
                     (BELAY_UNWRAP Outputs, BELAY_TENSOR sum, BELAY_TENSOR max, BELAY_SHAPED src, BELAY_TENSOR expMax, \
                      BELAY_TENSOR inSum, BELAY_TENSOR inMax),                                                         \
                     (const tiling::SoftMaxTiling& tiling, BELAY_UNWRAP After BELAY_SHAPE),                            \
                     (false, nullptr, isBasicBlock), softmax, dst.view(), src.view, {sum.view(), max.view(), {}},      \
                     k::softmax_layout(shape, src.info, tiling, isDataFormatNZ, config),                               \
                     {is_update, {inSum.view(), inMax.view(), {}}, expMax.view(), own_max})

BELAY_FLASH(SoftmaxFlash, (typename T = void), (BELAY_TENSOR dst), (bool isUpdate = false, ), dst, isUpdate, {})
BELAY_FLASH(SoftmaxFlashV2, (typename T = void, bool isUpdate = false), (BELAY_TENSOR dst), (), dst, isUpdate, {})
BELAY_FLASH(SoftmaxFlashV2, (typename T = void, bool isUpdate = false), (BELAY_TENSOR dst, BELAY_TENSOR reduceMax), (),
            dst, isUpdate, reduceMax.view())

BELAY_LIBRARY_CALL(
    SoftmaxFlashV3, (typename T, typename U, bool isUpdate = false, BELAY_OPTIONS),
    (const LocalTensor<T>& dst, const LocalTensor<U>& mean, BELAY_TENSOR sum, BELAY_TENSOR max, BELAY_SHAPED src,
     BELAY_TENSOR expMax, BELAY_TENSOR inMean, BELAY_TENSOR inSum, BELAY_TENSOR inMax),
    (const tiling::SoftMaxTiling& tiling, const SoftMaxParams& params),
    (false,
     k::unless(!isDataFormatNZ, "isDataFormatNZ is reserved, and must stay false",
               k::unless(config.mode == SoftmaxMode::SOFTMAX_NORMAL, "the mode of its config is reserved")),
     isBasicBlock),
    shifted_softmax, dst.view(), src.view, {sum.view(), max.view(), mean.view()},
    k::softmax_layout({params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}, src.info, tiling, false, config),
    {isUpdate, {inSum.view(), inMax.view(), inMean.view()}, expMax.view(), {}}, params.loopCnt, params.splitMeanCnt,
    params.alpha)

BELAY_LIBRARY_CALL(SoftmaxGrad, (typename T, bool isReuseSource = false, bool isDataFormatNZ = false),
                   (const LocalTensor<T>& dst, BELAY_TENSOR grad, BELAY_SHAPED src),
                   (const tiling::SoftMaxTiling& tiling, bool isFront = false, BELAY_SHAPE), (), softmax_gradient,
                   dst.view(), grad.view(), src.view, k::softmax_layout(shape, src.info, tiling, isDataFormatNZ),
                   isFront)

BELAY_LIBRARY_CALL(SoftmaxGradFront, (typename T, bool isBasicBlock = false, bool isDataFormatNZ = false),
                   (const LocalTensor<T>& dst, BELAY_TENSOR grad, BELAY_SHAPED src),
                   (const tiling::SoftMaxTiling& tiling, BELAY_SHAPE), (false, nullptr, isBasicBlock), softmax_gradient,
                   dst.view(), grad.view(), src.view, k::softmax_layout(shape, src.info, tiling, isDataFormatNZ), true)

#undef BELAY_FLASH
#undef BELAY_OPTIONS
#undef BELAY_SHAPE
#undef BELAY_SHAPED
#undef BELAY_TENSOR

template <typename T1, typename T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T1>& softMaxRes, const LocalTensor<T2>& maxTensor, uint32_t from,
                      belay::kernel::Scalar<T1> to, const SoftMaxShapeInfo& shape, BELAY_CALLER) {
  namespace k = belay::kernel;
  return k::adjust_softmax(k::library_call(k::Api::kAdjustSoftMaxRes, where), softMaxRes.view(), maxTensor.view(), from,
                           k::immediate(to), {{shape.srcM, shape.srcK, shape.srcK}, isDataFormatNZ, stepSizeMode != 0});
}

constexpr tiling::SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t dataTypeSize1,
                                                         uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                         bool /*isUpdate*/ = false, bool isBasicBlock = false,
                                                         bool /*isDataFormatNZ*/ = false,
                                                         bool /*isFlashOutputBrc*/ = false) {
  return belay::library::softmax_tiling<tiling::SoftMaxTiling>(
      shape.srcM, shape.srcK, dataTypeSize2,
      localWorkSpaceSize / belay::library::flash_v2_row_bytes(shape.srcK, dataTypeSize1, dataTypeSize2, isBasicBlock));
}

// It has no page, but attention kernels call it.
constexpr tiling::SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t dataTypeSize1,
                                                             uint32_t dataTypeSize2, uint32_t scratchFloats,
                                                             bool isUpdate = false, bool isBasicBlock = false,
                                                             bool /*isDataFormatNZ*/ = false,
                                                             bool /*isFlashOutputBrc*/ = false) {
  return SoftMaxFlashV2TilingFunc({srcM, srcK, srcM, srcK}, dataTypeSize1, dataTypeSize2, scratchFloats * sizeof(float),
                                  isUpdate, isBasicBlock);
}

}  // namespace AscendC
