// The vector calls that CANN has for the 950 alone.
#pragma once

#include "basic_api/library_glue.h"
#include "basic_api/vector_arithmetic.h"
#include "basic_api/vector_precision.h"

#if BELAY_HAS_EXTENDED_CALLS
namespace belay::kernel {

// The sides of a call whose scalar may stand first or second, or be the first element of a tensor.
template <typename T, typename First, typename Second>
Tensors sides_of(const Call& call, const View& dst, const First& first, const Second& second, int scalar_index) {
  Tensors t{{dst}, {tensor_or_scalar<T>(first)}, {tensor_or_scalar<T>(second)}};
  if (t.src0.view.space == Space::kImmediate || t.src1.view.space == Space::kImmediate) return t;
  if (scalar_index != 0 && scalar_index != 1) unsupported(call, "scalarTensorIndex must be 0 or 1");
  View& scalar = scalar_index == 0 ? t.src0.view : t.src1.view;
  scalar = immediate(load_element<T>(scalar, call.where));
  return t;
}

}  // namespace belay::kernel

namespace AscendC {

struct BinaryDefaultType {};

struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};

inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG{};

#define BELAY_EITHER_SIDE(Name, opcode)                                                                                \
  template <typename T = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
            typename U, typename S, typename V>                                                                        \
  void Name(const U& dst, const S& src0, const V& src1, int64_t count, BELAY_CALLER) {                                 \
    namespace k = belay::kernel;                                                                                       \
    const k::Call call{#Name, where};                                                                                  \
    const auto t = k::sides_of<typename U::PrimType>(call, dst.view(), src0, src1, config.scalarTensorIndex);          \
    k::lanewise(call, k::Opcode::opcode, 0, k::counted(count, isSetMask), t.dst, t.src0, t.src1);                      \
  }                                                                                                                    \
  template <typename T = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
            typename U, typename S, typename V>                                                                        \
  void Name(const U& dst, const S& src0, const V& src1, belay::kernel::Mask mask, int64_t repeatTime,                  \
            const UnaryRepeatParams& params, BELAY_CALLER) {                                                           \
    namespace k = belay::kernel;                                                                                       \
    const k::Call call{#Name, where};                                                                                  \
    const auto t = k::sides_of<typename U::PrimType>(call, dst.view(), src0, src1, config.scalarTensorIndex);          \
    k::repeat_lanewise(#Name, where, k::Opcode::opcode, 0, mask.repeated(repeatTime, isSetMask),                       \
                       k::brief_of(t.dst.view), k::brief_of(t.src0.view), k::brief_of(t.src1.view),                    \
                       k::layout_of(params));                                                                          \
  }

BELAY_EITHER_SIDE(Subs, kSub)
BELAY_EITHER_SIDE(Divs, kDiv)
BELAY_EITHER_SIDE(Ands, kAnd)
BELAY_EITHER_SIDE(Ors, kOr)
#undef BELAY_EITHER_SIDE

template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename S, typename V>
void MulsCast(const U& dst, const S& src0, const V& src1, int64_t count, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Call call{"MulsCast", where};
  const auto t = k::sides_of<float>(call, dst.view(), src0, src1, config.scalarTensorIndex);
  k::lanewise(call, k::Opcode::kMulsCast, 0, k::counted(count), t.dst, t.src0, t.src1);
}

#define BELAY_OF_TWO(Name)                                                                                            \
  template <typename T, typename U = T>                                                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, belay::kernel::AnyLocalTensor src1, int64_t count, \
            BELAY_CALLER) {                                                                                           \
    belay::kernel::pointwise(belay::kernel::library_call(belay::kernel::Api::k##Name, where),                         \
                             {dst.view(), {src0.view(), src1.view()}, count});                                        \
  }

BELAY_OF_TWO(AbsSub)
BELAY_OF_TWO(ExpSub)
BELAY_OF_TWO(FusedExpSub)
BELAY_OF_TWO(Prelu)
#undef BELAY_OF_TWO

template <typename T>
struct NumericLimits {
#define BELAY_LIMIT(Name, of_integer, of_floating)                  \
  static constexpr T Name() {                                       \
    if constexpr (std::is_integral_v<T>) {                          \
      return static_cast<T>(of_integer);                            \
    } else {                                                        \
      return __builtin_bit_cast(T, static_cast<Bits>(of_floating)); \
    }                                                               \
  }                                                                 \
  static void Name(const LocalTensor<T>& dst, int64_t count, BELAY_CALLER) { Duplicate(dst, Name(), count, where); }

 private:
  using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
  using Format =
      std::conditional_t<std::is_same_v<T, half>, belay::fp::HalfFormat,
                         std::conditional_t<sizeof(T) == 2, belay::fp::BrainFormat, belay::fp::SingleFormat>>;
  static constexpr uint64_t kHighest = UINT64_MAX >> (64 - 8 * sizeof(T) + (std::is_signed_v<T> ? 1 : 0));

 public:
  BELAY_LIMIT(Max, kHighest, Format::kInfinity - 1)
  BELAY_LIMIT(Lowest, ~kHighest, Format::kSign | (Format::kInfinity - 1))
  BELAY_LIMIT(Min, ~kHighest, 1U << Format::kFractionBits)
  BELAY_LIMIT(DeNormMin, 0, 1)
  BELAY_LIMIT(Infinity, 0, Format::kInfinity)
  BELAY_LIMIT(NegativeInfinity, 0, Format::kSign | Format::kInfinity)
  BELAY_LIMIT(QuietNaN, 0, Format::kQuietNan)
  BELAY_LIMIT(SignalingNaN, 0, Format::kInfinity | 1U << (Format::kFractionBits - 2))
#undef BELAY_LIMIT
};

template <typename T>
void Neg(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t count, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::lanewise({"Neg", where}, k::Opcode::kNeg, 0, k::counted(count), {dst.view()}, {src.view()}, {});
}

template <typename T, RoundMode roundMode>
void Truncate(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t count, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::pointwise(k::library_call(k::Api::kTruncate, where),
               {dst.view(), {src.view(), k::immediate(static_cast<uint8_t>(roundMode))}, count});
}

#define BELAY_WEAVE(Name, function)                                                                                    \
  template <typename T>                                                                                                \
  void Name(const LocalTensor<T>& dst0, belay::kernel::AnyLocalTensor dst1, belay::kernel::AnyLocalTensor src0,        \
            belay::kernel::AnyLocalTensor src1, int64_t count, BELAY_CALLER) {                                         \
    belay::kernel::function(belay::kernel::library_call(belay::kernel::Api::k##Name, where), dst0.view(), dst1.view(), \
                            src0.view(), src1.view(), count);                                                          \
  }

BELAY_WEAVE(Interleave, interleave)
BELAY_WEAVE(DeInterleave, deinterleave)
#undef BELAY_WEAVE

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, belay::kernel::AnyLocalTensor dst1, belay::kernel::AnyLocalTensor src,
                  int64_t srcCount, BELAY_CALLER) {
  belay::kernel::deinterleave(belay::kernel::library_call(belay::kernel::Api::kDeInterleave, where), dst0.view(),
                              dst1.view(), src.view(), {}, srcCount);
}

}  // namespace AscendC
#endif
