// The element-wise calls that CANN has for the 950 alone. Elsewhere authors have functions of these names.
#pragma once

#include "basic_api/library_glue.h"

#if BELAY_HAS_EXTENDED_CALLS
namespace AscendC {

// The parenthesised lists are the type parameters after T, the parameters after `dst`, and the sources.
#define BELAY_CONFIGURED(Name, kDefault, Types, Parameters, Sources)                                                  \
  struct Name##Config {                                                                                               \
    bool isReuseSource;                                                                                               \
  };                                                                                                                  \
  inline constexpr Name##Config kDefault{};                                                                           \
  template <const Name##Config& config = kDefault, BELAY_UNWRAP Types>                                                \
  void Name(const LocalTensor<T>& dst, BELAY_UNWRAP Parameters, const belay::kernel::ScratchOrCount& first,           \
            const belay::kernel::ScratchOrCount& second = {}, BELAY_CALLER) {                                         \
    namespace k = belay::kernel;                                                                                      \
    k::apply_pointwise(k::library_call(k::Api::k##Name, where), {dst.view(), {BELAY_UNWRAP Sources}}, first, second); \
  }

#define BELAY_OF_ONE(Name, kDefault) \
  BELAY_CONFIGURED(Name, kDefault, (typename T, typename U = T), (const LocalTensor<U>& src), (src.view()))
#define BELAY_OF_TWO(Name, kDefault)                             \
  BELAY_CONFIGURED(Name, kDefault, (typename T, typename U = T), \
                   (const LocalTensor<U>& src0, belay::kernel::AnyLocalTensor src1), (src0.view(), src1.view()))

BELAY_OF_ONE(BitwiseNot, DEFAULT_BITWISE_NOT_CONFIG)
BELAY_OF_ONE(IsInf, DEFAULT_IS_INF_CONFIG)
BELAY_OF_ONE(IsNan, DEFAULT_IS_NAN_CONFIG)
BELAY_OF_ONE(LogicalNot, DEFAULT_LOGICAL_NOT_CONFIG)
BELAY_OF_ONE(Rint, DEFAULT_RINT_CONFIG)
BELAY_OF_TWO(BitwiseAnd, DEFAULT_BITWISE_AND_CONFIG)
BELAY_OF_TWO(BitwiseOr, DEFAULT_BITWISE_OR_CONFIG)
BELAY_OF_TWO(BitwiseXor, DEFAULT_BITWISE_XOR_CONFIG)
BELAY_OF_TWO(LogicalAnd, DEFAULT_LOGICAL_AND_CONFIG)
BELAY_OF_TWO(LogicalOr, DEFAULT_LOGICAL_OR_CONFIG)
BELAY_OF_TWO(LogicalXor, DEFAULT_LOGICAL_XOR_CONFIG)
BELAY_CONFIGURED(Fma, DEFAULT_FMA_CONFIG, (typename T),
                 (belay::kernel::AnyLocalTensor src0, belay::kernel::AnyLocalTensor src1,
                  belay::kernel::AnyLocalTensor src2),
                 (src0.view(), src1.view(), src2.view()))
BELAY_CONFIGURED(Clamp, DEFAULT_CLAMP_CONFIG, (typename T, typename U, typename S),
                 (belay::kernel::AnyLocalTensor src, const U& min, const S& max),
                 (src.view(), k::tensor_or_scalar<T>(min), k::tensor_or_scalar<T>(max)))

#undef BELAY_OF_TWO
#undef BELAY_OF_ONE
#undef BELAY_CONFIGURED

#define BELAY_WITH_SCALAR(Name, kDefault)                                                                             \
  struct Name##Config {                                                                                               \
    bool isReuseSource;                                                                                               \
    int8_t scalarTensorIndex;                                                                                         \
  };                                                                                                                  \
  inline constexpr Name##Config kDefault{false, 1};                                                                   \
  template <const Name##Config& config = kDefault, typename T, typename U, typename S>                                \
  void Name(const LocalTensor<T>& dst, const U& src0, const S& src1, int64_t count, BELAY_CALLER) {                   \
    namespace k = belay::kernel;                                                                                      \
    k::pointwise(                                                                                                     \
        k::library_call(k::Api::k##Name, where),                                                                      \
        {dst.view(), {k::tensor_or_scalar<U>(src0), k::tensor_or_scalar<S>(src1)}, count, config.scalarTensorIndex}); \
  }

BELAY_WITH_SCALAR(LogicalAnds, DEFAULT_LOGICAL_ANDS_CONFIG)
BELAY_WITH_SCALAR(LogicalOrs, DEFAULT_LOGICAL_ORS_CONFIG)
#undef BELAY_WITH_SCALAR

template <typename T, typename U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, int64_t calCount, BELAY_CALLER) {
  belay::kernel::pointwise(belay::kernel::library_call(belay::kernel::Api::kIsFinite, where),
                           {dst.view(), {src.view()}, calCount});
}

template <typename T, typename U, typename S, typename V>
void Where(const LocalTensor<T>& dst, const U& src0, const S& src1, const LocalTensor<V>& condition, int64_t count,
           BELAY_CALLER) {
  namespace k = belay::kernel;
  k::pointwise(k::library_call(k::Api::kWhere, where),
               {dst.view(), {k::tensor_or_scalar<T>(src0), k::tensor_or_scalar<T>(src1), condition.view()}, count});
}

struct SinCosConfig {
  bool isReuseSource;
};
inline constexpr SinCosConfig DEFAULT_SINCOS_CONFIG{};

BELAY_LIBRARY_CALL(SinCos, (const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, typename T),
                   (const LocalTensor<T>& dst0, belay::kernel::AnyLocalTensor dst1, belay::kernel::AnyLocalTensor src),
                   (int64_t count), (), sin_cos, dst0.view(), dst1.view(), src.view(), count)

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

struct PhiloxRandomParams {
  uint32_t stride;
  uint32_t row;
  uint32_t column;
};

template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& params, BELAY_CALLER) {
  belay::kernel::philox(belay::kernel::library_call(belay::kernel::Api::kPhiloxRandom, where), dst.view(), key, counter,
                        Rounds, {params.row, params.column, params.stride});
}

template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count,
                  BELAY_CALLER) {
  PhiloxRandom<Rounds>(dst, key, counter, PhiloxRandomParams{count, 1, count}, where);
}

}  // namespace AscendC
#endif
