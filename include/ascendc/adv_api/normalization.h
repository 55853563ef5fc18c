// Normalisations and their gradients. Of a tiling, the kernel reads the shape alone.
#pragma once

#include "basic_api/library_glue.h"

namespace belay::kernel {

template <typename Tiling>
Matrix hidden_rows(const Tiling& tiling) {
  return {uint64_t{tiling.bLength} * tiling.sLength, tiling.originalHLength, tiling.hLength};
}

inline Normalization normalization(AnyLocalTensor dst, AnyLocalTensor src, AnyLocalTensor gamma, AnyLocalTensor beta,
                                   AnyLocalTensor mean, AnyLocalTensor variance, float epsilon) {
  return {dst.view(), src.view(), gamma.view(), beta.view(), mean.view(), variance.view(), {}, epsilon};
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
// The rest are the arguments of `function` after the operands.
#define BELAY_NORMALIZATION(Name, Template, Tiling, Options, function, ...)                                  \
  BELAY_LIBRARY_CALL(Name, Template,                                                                         \
                     (const LocalTensor<T>& dst, BELAY_TENSOR mean, BELAY_TENSOR variance, BELAY_TENSOR src, \
                      BELAY_TENSOR gamma, BELAY_TENSOR beta),                                                \
                     (BELAY_EPSILON, Tiling), Options, function,                                             \
                     k::normalization(dst, src, gamma, beta, mean, variance, static_cast<float>(epsilon)),   \
                     __VA_ARGS__)

BELAY_NORMALIZATION(LayerNorm, (typename T, bool isReuseSource = false), const tiling::LayerNormTiling& tiling,
                    (isReuseSource), layer_norm, k::hidden_rows(tiling))
BELAY_NORMALIZATION(BatchNorm, (typename T, bool isReuseSource = false, bool isBasicBlock = false),
                    const tiling::BatchNormTiling& tiling, (false, nullptr, isBasicBlock), batch_norm,
                    tiling.originalBLength, tiling.meanVarSize)
BELAY_NORMALIZATION(GroupNorm, (typename T, bool isReuseSource = false), const tiling::GroupNormTiling& tiling,
                    (isReuseSource), group_norm, tiling)

// The page calls the third output rstd; CANN's example shows that it is the variance.
BELAY_LIBRARY_CALL(DeepNorm, (typename T, bool isReuseSrc = false, bool isBasicBlock = false),
                   (const LocalTensor<T>& dst, BELAY_TENSOR mean, BELAY_TENSOR variance, BELAY_TENSOR src,
                    BELAY_TENSOR gx, BELAY_TENSOR beta, BELAY_TENSOR gamma),
                   (belay::kernel::Scalar<T> alpha, BELAY_EPSILON, const tiling::DeepNormTiling& tiling),
                   (isReuseSrc, nullptr, isBasicBlock), layer_norm,
                   k::normalization(dst, src, gamma, beta, mean, variance, static_cast<float>(epsilon)),
                   k::hidden_rows(tiling), gx.view(), static_cast<float>(alpha))

BELAY_LIBRARY_CALL(RmsNorm, (typename T, bool isBasicBlock = false),
                   (const LocalTensor<T>& dst, BELAY_TENSOR src, BELAY_TENSOR gamma),
                   (BELAY_EPSILON, const tiling::RmsNormTiling& tiling), (false, nullptr, isBasicBlock), layer_norm,
                   {dst.view(), src.view(), gamma.view(), {}, {}, {}, {}, static_cast<float>(epsilon)},
                   k::hidden_rows(tiling))

BELAY_LIBRARY_CALL(
    LayerNorm, (typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM),
    (const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& rstd, BELAY_TENSOR src,
     const LocalTensor<U>& gamma, BELAY_TENSOR beta, float epsilon),
    (const LayerNormPara& para, const tiling::LayerNormSeparateTiling& /*tiling*/),
    (false, k::unless(!config.isOnlyOutput, "isOnlyOutput must be false")), separate_layer_norm,
    {dst.view(), src.view(), k::only_if(!config.isNoGamma, gamma.view()), k::only_if(!config.isNoBeta, beta.view()),
     mean.view(), k::only_if(!config.isOutputRstd, rstd.view()), k::only_if(config.isOutputRstd, rstd.view()), epsilon},
    {para.aLength, para.rLength, para.rLengthWithPadding})

BELAY_LIBRARY_CALL(
    Normalize, (typename U, typename T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM),
    (const LocalTensor<T>& dst, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,
     const LocalTensor<float>& variance, BELAY_TENSOR src, const LocalTensor<U>& gamma, BELAY_TENSOR beta),
    (float epsilon, const NormalizePara& para),
    (false, k::unless(!config.isOnlyOutput, "isOnlyOutput must be false",
                      k::unless(config.reducePattern == ReducePattern::AR, "reducePattern must be AR",
                                k::unless(config.aLength == -1 || config.aLength == int64_t{para.aLength},
                                          "aLength of the config must be -1, or that of para")))),
    normalize,
    {dst.view(), src.view(), k::only_if(!config.isNoGamma, gamma.view()), k::only_if(!config.isNoBeta, beta.view()),
     mean.view(), variance.view(), rstd.view(), epsilon},
    {para.aLength, para.rLength, para.rLengthWithPadding})

BELAY_LIBRARY_CALL(
    LayerNormGrad, (typename T, bool isReuseSource = false),
    (const LocalTensor<T>& pdX, BELAY_TENSOR resForGamma, BELAY_TENSOR dy, BELAY_TENSOR x, BELAY_TENSOR variance,
     BELAY_TENSOR mean, BELAY_TENSOR gamma),
    (BELAY_EPSILON, const tiling::LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& shapeInfo = {}),
    (isReuseSource, k::unless(shapeInfo.dataFormat == DataFormat::ND, "dataFormat must be ND")), layer_norm_gradient,
    {pdX.view(), x.view(), gamma.view(), {}, mean.view(), variance.view(), {}, static_cast<float>(epsilon)},
    resForGamma.view(), dy.view(), k::hidden_rows(tiling))

BELAY_LIBRARY_CALL(LayerNormGradBeta, (typename T, bool isReuseSource = false),
                   (const LocalTensor<T>& pdGamma, BELAY_TENSOR pdBeta, BELAY_TENSOR resForGamma, BELAY_TENSOR dy),
                   (const tiling::LayerNormGradBetaTiling& tiling), (isReuseSource), layer_norm_weight_gradients,
                   pdGamma.view(), pdBeta.view(), resForGamma.view(), dy.view(), k::hidden_rows(tiling))

BELAY_LIBRARY_CALL(WelfordUpdate,
                   (typename T, typename U, bool isReuseSource = false,
                    const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG),
                   (const LocalTensor<U>& mean, BELAY_TENSOR variance, BELAY_TENSOR inMean, BELAY_TENSOR inVariance,
                    const LocalTensor<T>& x),
                   (const WelfordUpdateParam& para), (isReuseSource), welford_update, {mean.view(), variance.view()},
                   {inMean.view(), inVariance.view()}, x.view(), {para.rnLength, para.abComputeLength, para.abLength},
                   para.nRec, config.isInplace)

// `Parts` are the parameters after the mean's.
#define BELAY_WELFORD_FINALIZE(Parts, variances, each)                                                               \
  BELAY_LIBRARY_CALL(                                                                                                \
      WelfordFinalize, (bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG),   \
      (BELAY_TENSOR mean, BELAY_TENSOR variance, BELAY_TENSOR inMean, BELAY_UNWRAP Parts),                           \
      (const WelfordFinalizePara& para), (), welford_finalize, {mean.view(), variance.view()},                       \
      {inMean.view(), variances}, para.abLength,                                                                     \
      {each, para.headCount, para.headCountLength, para.tailCount, para.tailCountLength, para.rnLength}, para.abRec, \
      para.rRec, config.isCorrection ? &para.rRecWithCorrection : nullptr)

BELAY_WELFORD_FINALIZE((BELAY_TENSOR inVariance), inVariance.view(), {})
BELAY_WELFORD_FINALIZE((BELAY_TENSOR inVariance, const LocalTensor<int32_t>& counts), inVariance.view(), counts.view())

#undef BELAY_WELFORD_FINALIZE
#undef BELAY_NORMALIZATION
#undef BELAY_EPSILON
#undef BELAY_TENSOR

}  // namespace AscendC
