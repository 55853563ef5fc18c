// The 950's choices of precision for Div, Exp, Ln, Reciprocal, Rsqrt and Sqrt. The calls without a config take the
// first.
#pragma once

#include "basic_api/vector_arithmetic.h"

#if BELAY_HAS_EXTENDED_CALLS
namespace AscendC {

enum class ExpAlgo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SqrtAlgo : uint8_t {
  INTRINSIC,
  FAST_INVERSE,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};
enum class RsqrtAlgo : uint8_t {
  INTRINSIC,
  FAST_INVERSE,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};
enum class DivAlgo : uint8_t {
  INTRINSIC,
  DIFF_COMPENSATION,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};

}  // namespace AscendC

namespace belay::kernel {

// As bits of isa::Precision.
template <typename Algo>
constexpr uint8_t precision_of(Algo algo) {
  if constexpr (std::is_same_v<Algo, AscendC::DivAlgo>) {
    if (algo == Algo::DIFF_COMPENSATION || algo == Algo::PRECISION_0ULP_FTZ_TRUE) return isa::kRoundsCorrectly;
    if (algo == Algo::PRECISION_0ULP_FTZ_FALSE) return isa::kRoundsCorrectly | isa::kKeepsSubnormals;
  } else if constexpr (std::is_same_v<Algo, AscendC::SqrtAlgo> || std::is_same_v<Algo, AscendC::RsqrtAlgo>) {
    if (algo == Algo::FAST_INVERSE || algo == Algo::PRECISION_0ULP_FTZ_FALSE)
      return isa::kByFastInverse | isa::kRoundsCorrectly | isa::kKeepsSubnormals;
  }
  return algo == Algo::PRECISION_1ULP_FTZ_FALSE ? isa::kKeepsSubnormals : 0;
}

}  // namespace belay::kernel

namespace AscendC {

#define BELAY_CONFIG(Name, DEFAULT)          \
  struct Name##Config {                      \
    Name##Algo algo = Name##Algo::INTRINSIC; \
  };                                         \
  inline constexpr Name##Config DEFAULT{};

// The rest are the parameters of the sources, the first of which is src0.
#define BELAY_CONFIGURED(Name, Params, second, ...)                                                                    \
  template <typename T, const Name##Config& config>                                                                    \
  void Name(const LocalTensor<T>& dst, __VA_ARGS__, int64_t count, BELAY_CALLER) {                                     \
    namespace k = belay::kernel;                                                                                       \
    k::lanewise_by_count(#Name, where, {k::Opcode::k##Name, k::precision_of(config.algo), k::Extent::Form::kCount, 0}, \
                         count, k::brief_of(dst.view()), k::brief_of(src0.view()), second);                            \
  }                                                                                                                    \
  template <typename T, bool isSetMask, const Name##Config& config>                                                    \
  void Name(const LocalTensor<T>& dst, __VA_ARGS__, belay::kernel::Mask mask, int64_t repeatTime,                      \
            const Params& params, BELAY_CALLER) {                                                                      \
    namespace k = belay::kernel;                                                                                       \
    k::repeat_lanewise(#Name, where, k::Opcode::k##Name, k::precision_of(config.algo),                                 \
                       mask.repeated(repeatTime, isSetMask), k::brief_of(dst.view()), k::brief_of(src0.view()),        \
                       second, k::layout_of(params));                                                                  \
  }

#define BELAY_OF_ONE(Name, DEFAULT) \
  BELAY_CONFIG(Name, DEFAULT)       \
  BELAY_CONFIGURED(Name, UnaryRepeatParams, k::kNoSource, belay::kernel::AnyLocalTensor src0)

BELAY_OF_ONE(Exp, DEFAULT_EXP_CONFIG)
BELAY_OF_ONE(Ln, DEFAULT_LN_CONFIG)
BELAY_OF_ONE(Reciprocal, DEFAULT_RECIPROCAL_CONFIG)
BELAY_OF_ONE(Rsqrt, DEFAULT_RSQRT_CONFIG)
BELAY_OF_ONE(Sqrt, DEFAULT_SQRT_CONFIG)
BELAY_CONFIG(Div, DEFAULT_DIV_CONFIG)
BELAY_CONFIGURED(Div, BinaryRepeatParams, k::brief_of(src1.view()), belay::kernel::AnyLocalTensor src0,
                 belay::kernel::AnyLocalTensor src1)

#undef BELAY_OF_ONE
#undef BELAY_CONFIGURED
#undef BELAY_CONFIG

}  // namespace AscendC
#endif
