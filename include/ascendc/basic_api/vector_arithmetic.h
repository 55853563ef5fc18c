// Lane-by-lane arithmetic. Every operation has a count form and a repeat form, whose mask is a length or a bit array.
// Any type compiles, so that dead branches on DTYPE_X do; one that the chip lacks is a finding when it runs.
#pragma once

#include "basic_api/vector_mask.h"

namespace AscendC {

enum class RoundMode : int8_t {
  UNKNOWN = -1,  // for a Cast of registers that does not round
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
  CAST_EVEN = CAST_RINT  // its older name in SIMT code
};

#define BELAY_UNARY(Name, opcode)                                                                                     \
  template <typename T, bool isSetMask = true>                                                                        \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t count, BELAY_CALLER) { \
    namespace k = belay::kernel;                                                                                      \
    constexpr k::Work kWork{k::Opcode::opcode, 0, k::count_form(isSetMask), 0};                                       \
    k::lanewise_by_count(#Name, where, kWork, count, k::brief_of(dst.view()), k::brief_of(src.view()), k::kNoSource); \
  }                                                                                                                   \
  template <typename T, bool isSetMask = true>                                                                        \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, belay::kernel::Mask mask,      \
                         int64_t repeatTime, const UnaryRepeatParams& params, BELAY_CALLER) {                         \
    namespace k = belay::kernel;                                                                                      \
    k::repeat_lanewise(#Name, where, k::Opcode::opcode, 0, mask.repeated(repeatTime, isSetMask),                      \
                       k::brief_of(dst.view()), k::brief_of(src.view()), k::kNoSource, k::layout_of(params));         \
  }                                                                                                                   \
  BELAY_ADDRESSABLE(Name, (typename T, bool isSetMask = true), (T, isSetMask))

// `First` is the type of the first source, `Second` that of the second, which is a tensor or a scalar, and the rest are
// the template's type parameters.
#define BELAY_BINARY(Name, opcode, First, Second, Params, ...)                                              \
  template <__VA_ARGS__, bool isSetMask = true>                                                             \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, First src0, Second src1, int64_t count, BELAY_CALLER) { \
    namespace k = belay::kernel;                                                                            \
    constexpr k::Work kWork{k::Opcode::opcode, 0, k::count_form(isSetMask), 0};                             \
    k::lanewise_by_count(#Name, where, kWork, count, k::brief_of(dst.view()), k::brief_of(src0.view()),     \
                         k::brief_of(k::source(src1)));                                                     \
  }                                                                                                         \
  template <__VA_ARGS__, bool isSetMask = true>                                                             \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, First src0, Second src1, belay::kernel::Mask mask,      \
                         int64_t repeatTime, const Params& params, BELAY_CALLER) {                          \
    namespace k = belay::kernel;                                                                            \
    k::repeat_lanewise(#Name, where, k::Opcode::opcode, 0, mask.repeated(repeatTime, isSetMask),            \
                       k::brief_of(dst.view()), k::brief_of(src0.view()), k::brief_of(k::source(src1)),     \
                       k::layout_of(params));                                                               \
  }

#define BELAY_CONVERTING(Name, opcode) \
  BELAY_BINARY(Name, opcode, const LocalTensor<U>&, const LocalTensor<U>&, BinaryRepeatParams, typename T, typename U)

// The same where all tensors have one type.
#define BELAY_OF_TWO(Name, opcode)                                                                             \
  BELAY_BINARY(Name, opcode, belay::kernel::AnyLocalTensor, belay::kernel::AnyLocalTensor, BinaryRepeatParams, \
               typename T)                                                                                     \
  BELAY_ADDRESSABLE(Name, (typename T, bool isSetMask = true), (T, isSetMask))

// The first pair is for callers that name the scalar's type too.
#define BELAY_OF_SCALAR(Name, opcode)                                                                                \
  BELAY_BINARY(Name, opcode, belay::kernel::AnyLocalTensor, belay::kernel::Scalar<T>, UnaryRepeatParams, typename T, \
               typename U)                                                                                           \
  BELAY_BINARY(Name, opcode, belay::kernel::AnyLocalTensor, belay::kernel::Scalar<T>, UnaryRepeatParams, typename T) \
  BELAY_ADDRESSABLE(Name, (typename T, bool isSetMask = true), (T, isSetMask))

BELAY_UNARY(Abs, kAbs)
BELAY_UNARY(Exp, kExp)
BELAY_UNARY(Ln, kLn)
BELAY_UNARY(Not, kNot)
BELAY_UNARY(Reciprocal, kReciprocal)
BELAY_UNARY(Relu, kRelu)
BELAY_UNARY(Rsqrt, kRsqrt)
BELAY_UNARY(Sqrt, kSqrt)

BELAY_OF_TWO(Add, kAdd)
BELAY_OF_TWO(Sub, kSub)
BELAY_OF_TWO(Mul, kMul)
BELAY_OF_TWO(Div, kDiv)
BELAY_OF_TWO(Max, kMax)
BELAY_OF_TWO(Min, kMin)
BELAY_OF_TWO(And, kAnd)
BELAY_OF_TWO(Or, kOr)
BELAY_OF_TWO(AddRelu, kAddRelu)
BELAY_OF_TWO(SubRelu, kSubRelu)
BELAY_OF_TWO(FusedMulAdd, kFusedMulAdd)
BELAY_OF_TWO(MulAddRelu, kMulAddRelu)
BELAY_OF_TWO(FusedMulAddRelu, kMulAddRelu)
BELAY_CONVERTING(MulAddDst, kMulAddDst)
BELAY_CONVERTING(AddReluCast, kAddReluCast)
BELAY_CONVERTING(SubReluCast, kSubReluCast)
BELAY_CONVERTING(MulCast, kMulCast)
BELAY_CONVERTING(AddDeqRelu, kAddDeqRelu)

BELAY_OF_SCALAR(Adds, kAdd)
BELAY_OF_SCALAR(Muls, kMul)
BELAY_OF_SCALAR(Maxs, kMax)
BELAY_OF_SCALAR(Mins, kMin)
BELAY_OF_SCALAR(LeakyRelu, kLeakyRelu)
BELAY_OF_SCALAR(ShiftLeft, kShiftLeft)
BELAY_OF_SCALAR(ShiftRight, kShiftRight)
BELAY_BINARY(Axpy, kAxpy, const LocalTensor<U>&, belay::kernel::Scalar<U>, UnaryRepeatParams, typename T, typename U)

#undef BELAY_OF_TWO
#undef BELAY_OF_SCALAR
#undef BELAY_UNARY
#undef BELAY_BINARY
#undef BELAY_CONVERTING

#define BELAY_ROUNDING_SHIFT(...)                                                                                     \
  template <__VA_ARGS__, bool isSetMask = true>                                                                       \
  void ShiftRight(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, belay::kernel::Scalar<T> scalarValue, \
                  belay::kernel::Mask mask, int64_t repeatTime, const UnaryRepeatParams& params, bool roundEn,        \
                  BELAY_CALLER) {                                                                                     \
    namespace k = belay::kernel;                                                                                      \
    k::repeat_lanewise("ShiftRight", where, k::Opcode::kShiftRight, roundEn ? 1 : 0,                                  \
                       mask.repeated(repeatTime, isSetMask), k::brief_of(dst.view()), k::brief_of(src.view()),        \
                       k::brief_of(k::immediate(scalarValue)), k::layout_of(params));                                 \
  }

BELAY_ROUNDING_SHIFT(typename T)
BELAY_ROUNDING_SHIFT(typename T, typename U)
#undef BELAY_ROUNDING_SHIFT

template <bool isSetMask, typename T>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src0, const LocalTensor<int32_t>& src1,
                belay::kernel::Mask mask, int64_t repeatTime, const BinaryRepeatParams& params, BELAY_CALLER) {
  AddDeqRelu<T, int32_t, isSetMask>(dst, src0, src1, mask, repeatTime, params, where);
}

template <typename T, typename U>
BELAY_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode, int64_t count,
                       BELAY_CALLER) {
  namespace k = belay::kernel;
  k::lanewise_by_count("Cast", where, {k::Opcode::kCast, static_cast<uint8_t>(roundMode), k::Extent::Form::kCount, 0},
                       count, k::brief_of(dst.view()), k::brief_of(src.view()), k::kNoSource);
}

template <typename T, typename U, bool isSetMask = true>
BELAY_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                       belay::kernel::Mask mask, int64_t repeatTime, const UnaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::repeat_lanewise("Cast", where, k::Opcode::kCast, static_cast<uint8_t>(roundMode),
                     mask.repeated(repeatTime, isSetMask), k::brief_of(dst.view()), k::brief_of(src.view()),
                     k::kNoSource, k::layout_of(params));
}

inline void SetDeqScale(half scale, BELAY_CALLER) { belay::kernel::set_dequant_scale({"SetDeqScale", where}, scale); }
#define BELAY_GENERATOR(Name, opcode)                                                                                  \
  template <typename T, bool isSetMask = true>                                                                         \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, belay::kernel::Scalar<T> value, int64_t count, BELAY_CALLER) {     \
    namespace k = belay::kernel;                                                                                       \
    constexpr k::Work kWork{k::Opcode::opcode, 0, k::count_form(isSetMask), 0};                                        \
    k::lanewise_by_count(#Name, where, kWork, count, k::brief_of(dst.view()), k::brief_of(k::immediate(value)),        \
                         k::kNoSource);                                                                                \
  }                                                                                                                    \
  template <typename T, bool isSetMask = true>                                                                         \
  BELAY_INLINE void Name(const LocalTensor<T>& dst, belay::kernel::Scalar<T> value, belay::kernel::Mask mask,          \
                         int64_t repeatTime, BelayGiven<uint16_t> dstBlockStride, BelayGiven<uint8_t> dstRepeatStride, \
                         BELAY_CALLER) {                                                                               \
    namespace k = belay::kernel;                                                                                       \
    k::needed({#Name, where}, "dstBlockStride", dstBlockStride);                                                       \
    k::check_repeat_stride({#Name, where}, "dstRepeatStride", dstRepeatStride, repeatTime);                            \
    k::repeat_lanewise(#Name, where, k::Opcode::opcode, 0, mask.repeated(repeatTime, isSetMask),                       \
                       k::brief_of(dst.view()), k::brief_of(k::immediate(value)), k::kNoSource,                        \
                       {{dstBlockStride, dstRepeatStride}, 0});                                                        \
  }

BELAY_GENERATOR(Duplicate, kFill)
BELAY_GENERATOR(CreateVecIndex, kIndex)
#undef BELAY_GENERATOR

struct BELAY_PARAMS CopyRepeatParams {
  BelayField<uint16_t> dstStride{DEFAULT_BLK_STRIDE};
  BelayField<uint16_t> srcStride{DEFAULT_BLK_STRIDE};
  BelayField<uint16_t> dstRepeatSize{DEFAULT_REPEAT_STRIDE};
  BelayField<uint16_t> srcRepeatSize{DEFAULT_REPEAT_STRIDE};
  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(BelayGiven<uint16_t> dstBlk, BelayGiven<uint16_t> srcBlk, BelayGiven<uint16_t> dstRep,
                             BelayGiven<uint16_t> srcRep)
      : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {}

  void belay_check(const belay::kernel::Call& call, int64_t repeats) const {
    BELAY_NEEDS(dstStride);
    BELAY_NEEDS(srcStride);
    BELAY_REPEATS_NEED(dstRepeatSize);
    BELAY_REPEATS_NEED(srcRepeatSize);
  }
};

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, belay::kernel::Mask mask, int64_t repeatTime,
          const CopyRepeatParams& params, BELAY_CALLER) {
  params.belay_check({"Copy", where}, repeatTime);
  belay::kernel::lanewise({"Copy", where}, belay::isa::Opcode::kMove, 0, mask.repeated(repeatTime, isSetMask),
                          {dst.view(), params.dstStride, params.dstRepeatSize},
                          {src.view(), params.srcStride, params.srcRepeatSize}, {});
}

}  // namespace AscendC
