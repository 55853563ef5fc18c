// Normalisations and their gradients. Of a tiling, the kernel reads the shape alone.
#pragma once

#include "basic_api/library_glue.h"

namespace belay::kernel {

template <typename Tiling>
Matrix hidden_rows(const Tiling& tiling) {
  return {uint64_t{tiling.bLength} * tiling.sLength, tiling.originalHLength, tiling.hLength};
}

}  // namespace belay::kernel

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
  bool isOutputRstd = true;
};

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};

struct LayerNormPara {
  uint32_t aLength;
  uint32_t rLength;
  uint32_t rLengthWithPadding;
};

struct NormalizePara {
  uint32_t aLength;
  uint32_t rLength;
  uint32_t rLengthWithPadding;
};

struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
  bool isInplace = false;
};

struct WelfordFinalizeConfig {
  bool isCorrection = false;
};

struct WelfordUpdateParam {
  uint32_t rnLength;
  uint32_t abLength;
  uint32_t abComputeLength;
  float nRec;
};

struct WelfordFinalizePara {
  uint32_t rnLength;
  uint32_t abLength;
  uint32_t headCount;
  uint32_t headCountLength;
  uint32_t tailCount;
  uint32_t tailCountLength;
  float abRec;
  float rRec;
  float rRecWithCorrection;
};

inline constexpr LayerNormConfig LNCFG_NORM{};
inline constexpr NormalizeConfig NLCFG_NORM{};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{};

#define BELAY_TENSOR belay::kernel::AnyLocalTensor
#define BELAY_EPSILON belay::kernel::Scalar<T> epsilon
#define BELAY_TENSORS                                                                                       \
  const LocalTensor<T>&dst, BELAY_TENSOR mean, BELAY_TENSOR variance, BELAY_TENSOR src, BELAY_TENSOR gamma, \
      BELAY_TENSOR beta
#define BELAY_OPERANDS \
  { dst.view(), src.view(), gamma.view(), beta.view(), mean.view(), variance.view(), {}, static_cast<float>(epsilon) }
#define BELAY_WEIGHTS k::only_if(!config.isNoGamma, gamma.view()), k::only_if(!config.isNoBeta, beta.view())

BELAY_LIBRARY_CALL(LayerNorm, (typename T, bool isReuseSource = false), (BELAY_TENSORS),
                   (BELAY_EPSILON, const tiling::LayerNormTiling& tiling),
                   k::layer_norm(k::reusing(call, isReuseSource), BELAY_OPERANDS, k::hidden_rows(tiling)))

BELAY_LIBRARY_CALL(BatchNorm, (typename T, bool isReuseSource = false, bool isBasicBlock = false), (BELAY_TENSORS),
                   (BELAY_EPSILON, const tiling::BatchNormTiling& tiling),
                   k::batch_norm(call, BELAY_OPERANDS, tiling.originalBLength, tiling.meanVarSize, isBasicBlock))

BELAY_LIBRARY_CALL(GroupNorm, (typename T, bool isReuseSource = false), (BELAY_TENSORS),
                   (BELAY_EPSILON, const tiling::GroupNormTiling& tiling),
                   k::group_norm(k::reusing(call, isReuseSource), BELAY_OPERANDS, tiling))

// The page calls the third output rstd; CANN's example shows that it is the variance.
BELAY_LIBRARY_CALL(DeepNorm, (typename T, bool isReuseSrc = false, bool isBasicBlock = false),
                   (const LocalTensor<T>& dst, BELAY_TENSOR mean, BELAY_TENSOR variance, BELAY_TENSOR src,
                    BELAY_TENSOR gx, BELAY_TENSOR beta, BELAY_TENSOR gamma),
                   (belay::kernel::Scalar<T> alpha, BELAY_EPSILON, const tiling::DeepNormTiling& tiling),
                   k::deep_norm(k::reusing(call, isReuseSrc), BELAY_OPERANDS, gx.view(), static_cast<float>(alpha),
                                k::hidden_rows(tiling)))

BELAY_LIBRARY_CALL(RmsNorm, (typename T, bool isBasicBlock = false),
                   (const LocalTensor<T>& dst, BELAY_TENSOR src, BELAY_TENSOR gamma),
                   (BELAY_EPSILON, const tiling::RmsNormTiling& tiling),
                   k::rms_norm(call,
                               {dst.view(), src.view(), gamma.view(), {}, {}, {}, {}, static_cast<float>(epsilon)},
                               k::hidden_rows(tiling)))

BELAY_LIBRARY_CALL(LayerNorm,
                   (typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM),
                   (const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& rstd,
                    BELAY_TENSOR src, const LocalTensor<U>& gamma, BELAY_TENSOR beta, float epsilon),
                   (const LayerNormPara& para, const tiling::LayerNormSeparateTiling& /*tiling*/),
                   k::separate_layer_norm(call,
                                          {dst.view(), src.view(), BELAY_WEIGHTS, mean.view(),
                                           k::only_if(!config.isOutputRstd, rstd.view()),
                                           k::only_if(config.isOutputRstd, rstd.view()), epsilon},
                                          {para.aLength, para.rLength, para.rLengthWithPadding}))

BELAY_LIBRARY_CALL(
    Normalize, (typename U, typename T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM),
    (const LocalTensor<T>& dst, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,
     const LocalTensor<float>& variance, BELAY_TENSOR src, const LocalTensor<U>& gamma, BELAY_TENSOR beta),
    (float epsilon, const NormalizePara& para),
    k::normalize(call, {dst.view(), src.view(), BELAY_WEIGHTS, mean.view(), variance.view(), rstd.view(), epsilon},
                 {para.aLength, para.rLength, para.rLengthWithPadding}))

BELAY_LIBRARY_CALL(
    LayerNormGrad, (typename T, bool isReuseSource = false),
    (const LocalTensor<T>& pdX, BELAY_TENSOR resForGamma, BELAY_TENSOR dy, BELAY_TENSOR x, BELAY_TENSOR variance,
     BELAY_TENSOR mean, BELAY_TENSOR gamma),
    (BELAY_EPSILON, const tiling::LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& /*shapeInfo*/ = {}),
    k::layer_norm_gradient(
        k::reusing(call, isReuseSource),
        {pdX.view(), x.view(), gamma.view(), {}, mean.view(), variance.view(), {}, static_cast<float>(epsilon)},
        resForGamma.view(), dy.view(), k::hidden_rows(tiling)))

BELAY_LIBRARY_CALL(LayerNormGradBeta, (typename T, bool isReuseSource = false),
                   (const LocalTensor<T>& pdGamma, BELAY_TENSOR pdBeta, BELAY_TENSOR resForGamma, BELAY_TENSOR dy),
                   (const tiling::LayerNormGradBetaTiling& tiling),
                   k::layer_norm_weight_gradients(call, pdGamma.view(), pdBeta.view(), resForGamma.view(), dy.view(),
                                                  k::hidden_rows(tiling)))

BELAY_LIBRARY_CALL(WelfordUpdate,
                   (typename T, typename U, bool isReuseSource = false,
                    const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG),
                   (const LocalTensor<U>& mean, BELAY_TENSOR variance, BELAY_TENSOR inMean, BELAY_TENSOR inVariance,
                    const LocalTensor<T>& x),
                   (const WelfordUpdateParam& para),
                   k::welford_update(k::reusing(call, isReuseSource), {mean.view(), variance.view()},
                                     {inMean.view(), inVariance.view()}, x.view(),
                                     {para.rnLength, para.abComputeLength, para.abLength}, para.nRec, config.isInplace))

#define BELAY_WELFORD_FINALIZE(each, ...)                                                                              \
  BELAY_LIBRARY_CALL(                                                                                                  \
      WelfordFinalize, (bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG),     \
      (BELAY_TENSOR mean, BELAY_TENSOR variance, BELAY_TENSOR inMean, __VA_ARGS__), (const WelfordFinalizePara& para), \
      k::welford_finalize(                                                                                             \
          call, {mean.view(), variance.view()}, {inMean.view(), inVariance.view()}, para.abLength,                     \
          {each, para.headCount, para.headCountLength, para.tailCount, para.tailCountLength, para.rnLength},           \
          para.abRec, para.rRec, config.isCorrection ? para.rRecWithCorrection : para.rRec))

BELAY_WELFORD_FINALIZE({}, BELAY_TENSOR inVariance)
BELAY_WELFORD_FINALIZE(counts.view(), BELAY_TENSOR inVariance, const LocalTensor<int32_t>& counts)

#undef BELAY_WELFORD_FINALIZE
#undef BELAY_WEIGHTS
#undef BELAY_OPERANDS
#undef BELAY_TENSORS
#undef BELAY_EPSILON
#undef BELAY_TENSOR

}  // namespace AscendC
