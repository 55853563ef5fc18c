// The vector calls that CANN has for the 950 alone.
#pragma once

#include "basic_api/library_glue.h"
#include "basic_api/vector_arithmetic.h"
#include "basic_api/vector_compare.h"
#include "basic_api/vector_precision.h"

#if BELAY_HAS_EXTENDED_CALLS
namespace belay::kernel {

// The sides of a call whose scalar may stand first or second, or be the first element of a tensor.
template <typename T, typename First, typename Second, typename... Layout>
Tensors sides_of(const Call& call, const View& dst, const First& first, const Second& second, int scalar_index,
                 const Layout&... layout) {
  Tensors t{{dst}, {tensor_or_scalar<T>(first)}, {tensor_or_scalar<T>(second)}};
  if constexpr (sizeof...(layout) != 0) t = with_strides(call, t, layout...);
  if (t.src0.view.space == Space::kImmediate && t.src1.view.space == Space::kImmediate)
    unsupported(call, "one of its sources must be a tensor");
  if (t.src0.view.space == Space::kImmediate || t.src1.view.space == Space::kImmediate) return t;
  if (scalar_index != 0 && scalar_index != 1) unsupported(call, "scalarTensorIndex must be 0 or 1");
  (scalar_index == 0 ? t.src0 : t.src1).block_stride = kFirstElement;
  return t;
}

}  // namespace belay::kernel

namespace AscendC {

struct BinaryDefaultType {};

struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};

inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG{};

// `Second` is V, or a tensor of V where the call with the scalar last is one that every SoC has.
#define BELAY_EITHER_SIDE(Name, opcode, Second)                                                                        \
  template <typename T = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
            typename U, typename S, typename V>                                                                        \
  void Name(const LocalTensor<U>& dst, const S& src0, const Second& src1, int64_t count, BELAY_CALLER) {               \
    namespace k = belay::kernel;                                                                                       \
    const k::Call call{#Name, where};                                                                                  \
    const auto t = k::sides_of<U>(call, dst.view(), src0, src1, config.scalarTensorIndex);                             \
    k::lanewise(call, k::Opcode::opcode, 0, k::counted(count, isSetMask), t.dst, t.src0, t.src1);                      \
  }                                                                                                                    \
  template <typename T = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
            typename U, typename S, typename V>                                                                        \
  void Name(const LocalTensor<U>& dst, const S& src0, const Second& src1, belay::kernel::Mask mask,                    \
            int64_t repeatTime, const UnaryRepeatParams& params, BELAY_CALLER) {                                       \
    namespace k = belay::kernel;                                                                                       \
    const k::Call call{#Name, where};                                                                                  \
    const auto t = k::sides_of<U>(call, dst.view(), src0, src1, config.scalarTensorIndex, params, repeatTime);         \
    k::lanewise(call, k::Opcode::opcode, 0, mask.repeated(repeatTime, isSetMask), t.dst, t.src0, t.src1);              \
  }

BELAY_EITHER_SIDE(Subs, kSub, V)
BELAY_EITHER_SIDE(Divs, kDiv, V)
BELAY_EITHER_SIDE(Ands, kAnd, V)
BELAY_EITHER_SIDE(Ors, kOr, V)
BELAY_EITHER_SIDE(Adds, kAdd, LocalTensor<V>)
BELAY_EITHER_SIDE(Muls, kMul, LocalTensor<V>)
BELAY_EITHER_SIDE(Maxs, kMax, LocalTensor<V>)
BELAY_EITHER_SIDE(Mins, kMin, LocalTensor<V>)
#undef BELAY_EITHER_SIDE

template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename S, typename V>
void Compares(const LocalTensor<U>& dst, const S& src0, const LocalTensor<V>& src1, CMPMODE cmpMode, int64_t count,
              BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Call call{"Compares", where};
  k::compare_into(call, cmpMode, k::counted(count),
                  k::sides_of<V>(call, dst.view(), src0, src1, config.scalarTensorIndex));
}

template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename S, typename V>
void Compares(const LocalTensor<U>& dst, const S& src0, const LocalTensor<V>& src1, CMPMODE cmpMode,
              belay::kernel::Mask mask, int64_t repeatTime, const UnaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Call call{"Compares", where};
  k::compare_into(call, cmpMode, mask.repeated(repeatTime, isSetMask),
                  k::sides_of<V>(call, dst.view(), src0, src1, config.scalarTensorIndex, params, repeatTime));
}

// Two tensors mean the Select of every SoC, unless the caller names a `config`. `Config` declares that parameter.
#define BELAY_SELECT_EITHER_SIDE(Config, ...)                                                                  \
  template <typename T0 = BinaryDefaultType, typename T1, const BinaryConfig& Config, typename T, typename S,  \
            typename V, __VA_ARGS__>                                                                           \
  void Select(const LocalTensor<T>& dst, const LocalTensor<T1>& selMask, const S& src0, const V& src1,         \
              SELMODE selMode, int64_t count, BELAY_CALLER) {                                                  \
    namespace k = belay::kernel;                                                                               \
    const k::Call call{"Select", where};                                                                       \
    k::select_by(call, selMode, k::counted(count), selMask.view(),                                             \
                 k::sides_of<T>(call, dst.view(), src0, src1, config.scalarTensorIndex));                      \
  }                                                                                                            \
  template <typename T0 = BinaryDefaultType, typename T1, bool isSetMask = true, const BinaryConfig& Config,   \
            typename T, typename S, typename V, __VA_ARGS__>                                                   \
  void Select(const LocalTensor<T>& dst, const LocalTensor<T1>& selMask, const S& src0, const V& src1,         \
              SELMODE selMode, belay::kernel::Mask mask, int64_t repeatTime, const BinaryRepeatParams& params, \
              BELAY_CALLER) {                                                                                  \
    namespace k = belay::kernel;                                                                               \
    const k::Call call{"Select", where};                                                                       \
    k::select_by(call, selMode, mask.repeated(repeatTime), selMask.view(),                                     \
                 k::sides_of<T>(call, dst.view(), src0, src1, config.scalarTensorIndex, params, repeatTime));  \
  }

BELAY_SELECT_EITHER_SIDE(config, typename = typename S::PrimType)
BELAY_SELECT_EITHER_SIDE(config = DEFAULT_BINARY_CONFIG, std::enable_if_t<std::is_convertible_v<S, T>, int> = 0)
#undef BELAY_SELECT_EITHER_SIDE

// Each lane has its own distance, of the signed type of its size.
#define BELAY_SHIFT_BY_LANES(Name)                                                                                    \
  template <typename T, typename U>                                                                                   \
  void Name(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src0, const LocalTensor<U>& src1, int64_t count, \
            BELAY_CALLER) {                                                                                           \
    namespace k = belay::kernel;                                                                                      \
    using Distance = std::conditional_t<sizeof(U) == sizeof(T) && std::is_integral_v<U>, T, U>;                       \
    k::lanewise({#Name, where}, k::Opcode::k##Name, 0, k::counted(count), {dst.view()}, {src0.view()},                \
                {src1.template ReinterpretCast<Distance>().view()});                                                  \
  }

BELAY_SHIFT_BY_LANES(ShiftLeft)
BELAY_SHIFT_BY_LANES(ShiftRight)
#undef BELAY_SHIFT_BY_LANES

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::lanewise({"Duplicate", where}, k::Opcode::kMove, 0, k::counted(count), {dst.view()},
              {src.view(), k::kFirstElement}, {});
}

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t count, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::lanewise({"Copy", where}, k::Opcode::kMove, 0, k::counted(count), {dst.view()}, {src.view()}, {});
}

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
