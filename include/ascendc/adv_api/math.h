// Element-wise mathematics. The options that choose an algorithm are accepted, and change no result: every function is
// computed to within one unit in the last place.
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

// The parenthesised lists are the template parameters after T, the parameters between `dst` and the scratch or count,
// and the members of belay::kernel::Pointwise after `dst`.
#define BELAY_POINTWISE(Name, Options, Sources, Members)                                                        \
  template <typename T, BELAY_UNWRAP Options>                                                                   \
  void Name(const LocalTensor<T>& dst, BELAY_UNWRAP Sources, const belay::kernel::ScratchOrCount& first = {},   \
            const belay::kernel::ScratchOrCount& second = {}, BELAY_CALLER) {                                   \
    namespace k = belay::kernel;                                                                                \
    k::apply_pointwise(k::library_call(#Name, where, isReuseSource), {dst.view(), BELAY_UNWRAP Members}, first, \
                       second);                                                                                 \
  }

// The second overload is for pointers, as BELAY_ADDRESSABLE's is.
#define BELAY_OF_ONE(Name, ...)                                                                         \
  BELAY_POINTWISE(Name, (__VA_ARGS__), (belay::kernel::AnyLocalTensor src), ({src.view()}))             \
  template <typename T, __VA_ARGS__, typename Void, typename... Rest>                                   \
  Void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Rest... rest) {                       \
    namespace k = belay::kernel;                                                                        \
    k::apply_pointwise(k::library_call(#Name, {}, isReuseSource), {dst.view(), {src.view()}}, rest...); \
  }
#define BELAY_OF_TWO(Name, ...)                                                                                  \
  BELAY_POINTWISE(Name, (__VA_ARGS__), (belay::kernel::AnyLocalTensor src0, belay::kernel::AnyLocalTensor src1), \
                  ({src0.view(), src1.view()}))
#define BELAY_REUSE bool isReuseSource = false

BELAY_OF_ONE(Acos, BELAY_REUSE)
BELAY_OF_ONE(Acosh, BELAY_REUSE)
BELAY_OF_ONE(Asin, BELAY_REUSE)
BELAY_OF_ONE(Asinh, BELAY_REUSE)
BELAY_OF_ONE(Atan, BELAY_REUSE, const AtanConfig& config = defaultAtanConfig)
BELAY_OF_ONE(Atanh, BELAY_REUSE)
BELAY_OF_ONE(Ceil, BELAY_REUSE)
BELAY_OF_ONE(Cosh, BELAY_REUSE)
BELAY_OF_ONE(Digamma, BELAY_REUSE)
BELAY_OF_ONE(Erf, BELAY_REUSE, const ErfConfig& config = defaultErfConfig)
BELAY_OF_ONE(Erfc, BELAY_REUSE)
BELAY_OF_ONE(Floor, BELAY_REUSE)
BELAY_OF_ONE(Frac, BELAY_REUSE)
BELAY_OF_ONE(Lgamma, BELAY_REUSE)
BELAY_OF_ONE(Log, BELAY_REUSE)
BELAY_OF_ONE(Log10, BELAY_REUSE)
BELAY_OF_ONE(Log2, BELAY_REUSE)
BELAY_OF_ONE(Round, BELAY_REUSE)
BELAY_OF_ONE(Sigmoid, BELAY_REUSE)
BELAY_OF_ONE(Sign, BELAY_REUSE)
BELAY_OF_ONE(Silu, BELAY_REUSE)
BELAY_OF_ONE(Sinh, BELAY_REUSE)
BELAY_OF_ONE(Tan, BELAY_REUSE)
BELAY_OF_ONE(Tanh, BELAY_REUSE, const TanhConfig& config = DEFAULT_TANH_CONFIG)
BELAY_OF_ONE(Trunc, BELAY_REUSE)
BELAY_OF_ONE(Gelu, bool highPrecision = false, bool highPerformance = false, BELAY_REUSE)
BELAY_OF_ONE(FasterGelu, bool highPrecision = false, bool highPerformance = false, BELAY_REUSE)
BELAY_OF_ONE(FasterGeluV2, bool highPrecision = false, bool highPerformance = false, BELAY_REUSE)
BELAY_OF_TWO(Fmod, BELAY_REUSE, const FmodConfig& config = DEFAULT_FMOD_CONFIG)
BELAY_OF_TWO(GeGLU, BELAY_REUSE)
BELAY_OF_TWO(Power, BELAY_REUSE, const PowerConfig& config = defaultPowerConfig)
BELAY_OF_TWO(ReGlu, BELAY_REUSE)
BELAY_OF_TWO(Xor, BELAY_REUSE)
#if BELAY_HAS_EXTENDED_CALLS
BELAY_OF_TWO(Hypot, BELAY_REUSE)
#endif

BELAY_POINTWISE(Sin, (BELAY_REUSE, const SinConfig& config = defaultSinConfig), (belay::kernel::AnyLocalTensor src),
                ({src.view()}, 0, -1, config.algo == SinAlgo::RADIAN_REDUCTION))
BELAY_POINTWISE(Cos, (BELAY_REUSE, const CosConfig& config = defaultCosConfig), (belay::kernel::AnyLocalTensor src),
                ({src.view()}, 0, -1, config.algo == CosAlgo::RADIAN_REDUCTION))
BELAY_POINTWISE(Power, (BELAY_REUSE, const PowerConfig& config = defaultPowerConfig),
                (belay::kernel::AnyLocalTensor base, belay::kernel::Scalar<T> exponent),
                ({base.view(), k::immediate(exponent)}))
BELAY_POINTWISE(Power, (BELAY_REUSE, const PowerConfig& config = defaultPowerConfig),
                (belay::kernel::Scalar<T> base, belay::kernel::AnyLocalTensor exponent),
                ({k::immediate(base), exponent.view()}))
BELAY_POINTWISE(SwiGLU, (BELAY_REUSE),
                (belay::kernel::AnyLocalTensor src0, belay::kernel::AnyLocalTensor src1, float beta),
                ({src0.view(), src1.view(), k::immediate(beta)}))
// Where the level could be the basic Exp's isSetMask, that one wins, because its count needs no conversion.
BELAY_POINTWISE(Exp, (uint8_t taylorExpandLevel, BELAY_REUSE), (belay::kernel::AnyLocalTensor src),
                ({src.view(), k::immediate(taylorExpandLevel)}))

#define BELAY_CLAMP(Name)                                                                                             \
  BELAY_LIBRARY_CALL(Name, (typename T, BELAY_REUSE), (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src), \
                     (belay::kernel::Scalar<T> scalar, int64_t calCount),                                             \
                     k::pointwise(call, {dst.view(), {src.view(), k::immediate(scalar)}, calCount}))

BELAY_CLAMP(ClampMax)
BELAY_CLAMP(ClampMin)

#undef BELAY_CLAMP
#undef BELAY_REUSE
#undef BELAY_OF_TWO
#undef BELAY_OF_ONE
#undef BELAY_POINTWISE

template <typename T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t dataSize,
           belay::kernel::Scalar<T> beta, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::pointwise(k::library_call("Swish", where), {dst.view(), {src.view(), k::immediate(beta)}, dataSize});
}

template <typename T, typename U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, belay::kernel::Scalar<U> scalarValue,
          belay::kernel::ScratchTensor sharedTmpBuffer, int64_t calCount, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::pointwise(k::with_scratch(k::library_call("Axpy", where), sharedTmpBuffer.view()),
               {dst.view(), {src.view(), k::immediate(scalarValue), dst.view()}, calCount});
}

#define BELAY_PROGRESSION(Name)                                                                                     \
  template <typename T>                                                                                             \
  void Name(const LocalTensor<T>& dst, belay::kernel::Scalar<T> firstValue, belay::kernel::Scalar<T> diffValue,     \
            int64_t count, BELAY_CALLER) {                                                                          \
    namespace k = belay::kernel;                                                                                    \
    k::arange(k::library_call(#Name, where), dst.view(), k::immediate(firstValue), k::immediate(diffValue), count); \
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
                   (float keepProb, const DropOutShapeInfo& info),
                   k::drop_out(call, dst.view(), src.view(), mask.view(), keepProb,
                               {info.firstAxis, info.srcLastAxis, info.maskLastAxis}, dropOutMode))

}  // namespace AscendC
