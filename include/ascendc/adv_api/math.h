// Element-wise mathematics.
#pragma once

#include "basic_api/library_glue.h"

namespace AscendC {

enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;

struct AtanConfig {
  AtanAlgo algo = AtanAlgo::TAYLOR_EXPANSION;
};

struct ErfConfig {
  ErfAlgo algo = ErfAlgo::PADE_APPROXIMATION;
};

struct FmodConfig {
  FmodAlgo algo = FmodAlgo::NORMAL;
  uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};

struct PowerConfig {
  PowerAlgo algo = PowerAlgo::INTRINSIC;
};

struct TanhConfig {
  TanhAlgo algo = TanhAlgo::INTRINSIC;
};

inline constexpr AtanConfig defaultAtanConfig{};
inline constexpr CosConfig defaultCosConfig{};
inline constexpr ErfConfig defaultErfConfig{};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG{};
inline constexpr PowerConfig defaultPowerConfig{};
inline constexpr SinConfig defaultSinConfig{};
inline constexpr TanhConfig DEFAULT_TANH_CONFIG{};

}  // namespace AscendC

namespace belay::kernel {

// With fewer iterations the chip's remainder is wrong for operands whose exponents lie far apart.
constexpr const char* refusal_of(const AscendC::FmodConfig& config, uint64_t element_bytes) {
  if (config.algo == AscendC::FmodAlgo::NORMAL) return nullptr;
  return unless(element_bytes == 4, "the algo ITERATION_COMPENSATION is for float alone",
                unless(config.iterationNum == AscendC::FMOD_ITERATION_NUM_MAX, "iterationNum must be 11"));
}

}  // namespace belay::kernel

namespace AscendC {

// The parenthesised lists are the template parameters after T, the members of belay::kernel::LibraryOptions, the
// parameters between `dst` and the scratch or count, and the members of belay::kernel::Pointwise after `dst`.
#define BELAY_POINTWISE(Name, Template, Options, Sources, Members)                                            \
  template <typename T, BELAY_UNWRAP Template>                                                                \
  void Name(const LocalTensor<T>& dst, BELAY_UNWRAP Sources, const belay::kernel::ScratchOrCount& first = {}, \
            const belay::kernel::ScratchOrCount& second = {}, BELAY_CALLER) {                                 \
    namespace k = belay::kernel;                                                                              \
    k::apply_pointwise(k::library_call(k::Api::k##Name, where, {BELAY_UNWRAP Options}),                       \
                       {dst.view(), BELAY_UNWRAP Members}, first, second);                                    \
  }

// The second overload is for pointers, as BELAY_ADDRESSABLE's is.
#define BELAY_UNARY(Name, Template, Options)                                                                     \
  BELAY_POINTWISE(Name, Template, Options, (belay::kernel::AnyLocalTensor src), ({src.view()}))                  \
  template <typename T, BELAY_UNWRAP Template, typename Void, typename... Rest>                                  \
  Void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Rest... rest) {                                \
    namespace k = belay::kernel;                                                                                 \
    k::apply_pointwise(k::library_call(k::Api::k##Name, {}, {BELAY_UNWRAP Options}), {dst.view(), {src.view()}}, \
                       rest...);                                                                                 \
  }
#define BELAY_BINARY(Name, Template, Options)                                                                        \
  BELAY_POINTWISE(Name, Template, Options, (belay::kernel::AnyLocalTensor src0, belay::kernel::AnyLocalTensor src1), \
                  ({src0.view(), src1.view()}))
// Where isReuseSource is reserved, a row's scratch does not depend on it, and the source is kept.
#define BELAY_REUSE bool isReuseSource = false
#define BELAY_OF_ONE(Name) BELAY_UNARY(Name, (BELAY_REUSE), (isReuseSource))
#define BELAY_OF_TWO(Name) BELAY_BINARY(Name, (BELAY_REUSE), (isReuseSource))

BELAY_OF_ONE(Acos)
BELAY_OF_ONE(Acosh)
BELAY_OF_ONE(Asin)
BELAY_OF_ONE(Asinh)
BELAY_UNARY(Atan, (BELAY_REUSE, const AtanConfig& config = defaultAtanConfig),
            (isReuseSource,
             k::unless(config.algo == AtanAlgo::TAYLOR_EXPANSION || sizeof(T) == 4,
                       "the algo POLYNOMIAL_APPROXIMATION is for float alone"),
             false, config.algo != AtanAlgo::TAYLOR_EXPANSION))
BELAY_OF_ONE(Atanh)
BELAY_OF_ONE(Ceil)
BELAY_OF_ONE(Cosh)
BELAY_OF_ONE(Digamma)
BELAY_UNARY(Erf, (BELAY_REUSE, const ErfConfig& config = defaultErfConfig),
            (isReuseSource, nullptr, false, config.algo != ErfAlgo::PADE_APPROXIMATION))
BELAY_OF_ONE(Erfc)
BELAY_OF_ONE(Floor)
BELAY_OF_ONE(Frac)
BELAY_OF_ONE(Lgamma)
BELAY_OF_ONE(Log)
BELAY_OF_ONE(Log10)
BELAY_OF_ONE(Log2)
BELAY_OF_ONE(Round)
BELAY_OF_ONE(Sigmoid)
BELAY_OF_ONE(Sign)
BELAY_OF_ONE(Silu)
BELAY_OF_ONE(Sinh)
BELAY_OF_ONE(Tan)
BELAY_UNARY(Tanh, (BELAY_REUSE, const TanhConfig& config = DEFAULT_TANH_CONFIG),
            (isReuseSource, nullptr, false, config.algo == TanhAlgo::SUBSECTION_COMPENSATION))
BELAY_OF_ONE(Trunc)
BELAY_UNARY(Gelu, (bool highPrecision = false, bool highPerformance = false),
            (false, nullptr, false, highPrecision, highPerformance))
BELAY_UNARY(FasterGelu, (bool highPrecision = false, bool highPerformance = false),
            (false, nullptr, false, highPrecision, highPerformance))
BELAY_UNARY(FasterGeluV2, (bool highPrecision = false, bool highPerformance = false),
            (false, nullptr, false, highPrecision, highPerformance))
BELAY_BINARY(Fmod, (BELAY_REUSE, const FmodConfig& config = DEFAULT_FMOD_CONFIG),
             (isReuseSource, k::refusal_of(config, sizeof(T)), false, config.algo == FmodAlgo::ITERATION_COMPENSATION))
BELAY_OF_TWO(GeGLU)
BELAY_BINARY(Power, (BELAY_REUSE, const PowerConfig& config = defaultPowerConfig),
             (isReuseSource, nullptr, false, config.algo == PowerAlgo::DOUBLE_FLOAT_TECH))
BELAY_OF_TWO(ReGlu)
BELAY_OF_TWO(Xor)
#if BELAY_HAS_EXTENDED_CALLS
BELAY_OF_TWO(Hypot)
#endif

BELAY_POINTWISE(Sin, (BELAY_REUSE, const SinConfig& config = defaultSinConfig), (isReuseSource),
                (belay::kernel::AnyLocalTensor src), ({src.view()}, 0, -1, config.algo == SinAlgo::RADIAN_REDUCTION))
BELAY_POINTWISE(Cos, (BELAY_REUSE, const CosConfig& config = defaultCosConfig), (isReuseSource),
                (belay::kernel::AnyLocalTensor src), ({src.view()}, 0, -1, config.algo == CosAlgo::RADIAN_REDUCTION))
BELAY_POINTWISE(Power, (BELAY_REUSE, const PowerConfig& config = defaultPowerConfig),
                (isReuseSource, nullptr, false, config.algo == PowerAlgo::DOUBLE_FLOAT_TECH),
                (belay::kernel::AnyLocalTensor base, belay::kernel::Scalar<T> exponent),
                ({base.view(), k::immediate(exponent)}))
BELAY_POINTWISE(Power, (BELAY_REUSE, const PowerConfig& config = defaultPowerConfig),
                (isReuseSource, nullptr, false, config.algo == PowerAlgo::DOUBLE_FLOAT_TECH),
                (belay::kernel::Scalar<T> base, belay::kernel::AnyLocalTensor exponent),
                ({k::immediate(base), exponent.view()}))
BELAY_POINTWISE(SwiGLU, (BELAY_REUSE), (isReuseSource),
                (belay::kernel::AnyLocalTensor src0, belay::kernel::AnyLocalTensor src1, float beta),
                ({src0.view(), src1.view(), k::immediate(beta)}))
// Where the level could be the basic Exp's isSetMask, that one wins, because its count needs no conversion.
BELAY_POINTWISE(Exp, (uint8_t taylorExpandLevel, BELAY_REUSE), (isReuseSource), (belay::kernel::AnyLocalTensor src),
                ({src.view(), k::immediate(taylorExpandLevel)}))

#define BELAY_CLAMP(Name)                                                                                             \
  BELAY_LIBRARY_CALL(Name, (typename T, BELAY_REUSE), (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src), \
                     (belay::kernel::Scalar<T> scalar, int64_t calCount), (), pointwise,                              \
                     {dst.view(), {src.view(), k::immediate(scalar)}, calCount})

BELAY_CLAMP(ClampMax)
BELAY_CLAMP(ClampMin)

#undef BELAY_CLAMP
#undef BELAY_REUSE
#undef BELAY_OF_TWO
#undef BELAY_OF_ONE
#undef BELAY_BINARY
#undef BELAY_UNARY
#undef BELAY_POINTWISE

template <typename T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t dataSize,
           belay::kernel::Scalar<T> beta, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::pointwise(k::library_call(k::Api::kSwish, where), {dst.view(), {src.view(), k::immediate(beta)}, dataSize});
}

template <typename T, typename U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, belay::kernel::Scalar<U> scalarValue,
          belay::kernel::ScratchTensor sharedTmpBuffer, int64_t calCount, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::pointwise(k::with_scratch(k::library_call(k::Api::kAxpy, where), sharedTmpBuffer.view()),
               {dst.view(), {src.view(), k::immediate(scalarValue), dst.view()}, calCount});
}

#define BELAY_PROGRESSION(Name)                                                                                       \
  template <typename T>                                                                                               \
  void Name(const LocalTensor<T>& dst, belay::kernel::Scalar<T> firstValue, belay::kernel::Scalar<T> diffValue,       \
            int64_t count, BELAY_CALLER) {                                                                            \
    namespace k = belay::kernel;                                                                                      \
    k::arange(k::library_call(k::Api::k##Name, where), dst.view(), k::immediate(firstValue), k::immediate(diffValue), \
              count);                                                                                                 \
  }

BELAY_PROGRESSION(Arange)
BELAY_PROGRESSION(ArithProgression)
#undef BELAY_PROGRESSION

struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

BELAY_LIBRARY_CALL(DropOut, (typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0),
                   (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const LocalTensor<uint8_t>& mask),
                   (float keepProb, const DropOutShapeInfo& info), (), drop_out, dst.view(), src.view(), mask.view(),
                   keepProb, {info.firstAxis, info.srcLastAxis, info.maskLastAxis}, dropOutMode)

}  // namespace AscendC
