// The calls on registers that work lane by lane.
#pragma once

#include "reg_compute/types.h"

namespace AscendC {

enum class LogAlgo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo : uint8_t { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

namespace Reg {

#define BELAY_SPECIFIC_MODE(Name, ...)              \
  struct Name##SpecificMode {                       \
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
    __VA_ARGS__                                     \
    Name##Algo algo = Name##Algo::INTRINSIC;        \
  };
BELAY_SPECIFIC_MODE(Exp)
BELAY_SPECIFIC_MODE(Ln)
BELAY_SPECIFIC_MODE(Log)
BELAY_SPECIFIC_MODE(Log2)
BELAY_SPECIFIC_MODE(Log10)
BELAY_SPECIFIC_MODE(Div, bool precisionMode = false;)
BELAY_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)
#undef BELAY_SPECIFIC_MODE

}  // namespace Reg
}  // namespace AscendC

namespace belay::kernel::reg {

// `mode` is a MaskMergeMode, or points to one of the structs above.
template <typename U, typename Mode>
constexpr Work work_of(Operation operation, Mode mode) {
  using namespace AscendC;
  if constexpr (std::is_pointer_v<Mode>) {
    using Specific = std::remove_cv_t<std::remove_pointer_t<Mode>>;
    uint8_t precision = precision_of(mode->algo);
    if constexpr (std::is_same_v<Specific, Reg::DivSpecificMode>) {
      if (mode->precisionMode) precision |= precision_of(DivAlgo::DIFF_COMPENSATION);
    } else if constexpr (std::is_same_v<Specific, Reg::SqrtSpecificMode>) {
      if (mode->precisionMode) precision |= precision_of(SqrtAlgo::FAST_INVERSE);
    }
    // Only float has the exact algorithms.
    if (U::kBelayShape.type != DataType::kFloat32) precision &= isa::kKeepsSubnormals;
    return {U::kBelayShape, operation, precision, mode->mrgMode == Reg::MaskMergeMode::MERGING};
  } else {
    return {U::kBelayShape, operation, 0, mode == Reg::MaskMergeMode::MERGING};
  }
}

template <typename U, Operation kOperation, auto kMode>
constexpr Work kWork = work_of<U>(kOperation, kMode);

template <typename U, typename Scalar>
BELAY_INLINE uint64_t lane_bits(Scalar value) {
  return bits_of(static_cast<typename U::ActualT>(value));
}

template <typename T, typename = void>
constexpr bool kIsRegister = false;
template <typename T>
constexpr bool kIsRegister<T, std::void_t<decltype(T::kBelayShape)>> = true;

}  // namespace belay::kernel::reg

namespace AscendC::Reg {

#define BELAY_COMPUTE(Name, operation, ...)                                                                 \
  belay::kernel::reg::compute(#Name, where,                                                                 \
                              belay::kernel::reg::kWork<U, belay::kernel::reg::Operation::operation, mode>, \
                              dstReg.reg, __VA_ARGS__)

#define BELAY_OF_ONE(Name, operation)                                                                       \
  template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U, BELAY_IF_REGISTER(U)> \
  BELAY_INLINE void Name(U& dstReg, const U& srcReg, const MaskReg& mask, BELAY_CALLER) {                   \
    BELAY_COMPUTE(Name, operation, srcReg.reg, nullptr, 0, &mask);                                          \
  }
#define BELAY_OF_TWO(Name, operation)                                                                        \
  template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U, BELAY_IF_REGISTER(U)>  \
  BELAY_INLINE void Name(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask, BELAY_CALLER) { \
    BELAY_COMPUTE(Name, operation, srcReg0.reg, srcReg1.reg, 0, &mask);                                      \
  }
#define BELAY_WITH_SCALAR(Name, operation)                                                                     \
  template <typename T = DefaultType, typename S, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U,     \
            BELAY_IF_REGISTER(U)>                                                                              \
  BELAY_INLINE void Name(U& dstReg, const U& srcReg, S scalarValue, const MaskReg& mask, BELAY_CALLER) {       \
    BELAY_COMPUTE(Name, operation, srcReg.reg, nullptr, belay::kernel::reg::lane_bits<U>(scalarValue), &mask); \
  }
// The distances have the signed type of the lanes' size.
#define BELAY_SHIFT(Name)                                                                                    \
  template <typename T = DefaultType, typename S = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, \
            typename U, typename V, BELAY_IF_REGISTER(V)>                                                    \
  BELAY_INLINE void Name(U& dstReg, const U& srcReg0, const V& srcReg1, const MaskReg& mask, BELAY_CALLER) { \
    static_assert(sizeof(typename U::ActualT) == sizeof(typename V::ActualT) && U::REG_NUM == V::REG_NUM,    \
                  "the distances must have lanes of the same size");                                         \
    BELAY_COMPUTE(Name, k##Name, srcReg0.reg, srcReg1.reg, 0, &mask);                                        \
  }                                                                                                          \
  BELAY_WITH_SCALAR(Name##s, k##Name)
#define BELAY_MOVE(Name)                                                                                             \
  template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename U, BELAY_IF_REGISTER(U)> \
  BELAY_INLINE void Name(U& dstReg, const U& srcReg, const MaskReg& mask, BELAY_CALLER) {                            \
    BELAY_COMPUTE(Name, kMove, srcReg.reg, nullptr, 0, &mask);                                                       \
  }                                                                                                                  \
  template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename U, BELAY_IF_REGISTER(U)> \
  BELAY_INLINE void Name(U& dstReg, const U& srcReg, BELAY_CALLER) {                                                 \
    BELAY_COMPUTE(Name, kMove, srcReg.reg, nullptr, 0, nullptr);                                                     \
  }

BELAY_OF_ONE(Abs, kAbs)
BELAY_OF_ONE(Exp, kExp)
BELAY_OF_ONE(Ln, kLn)
BELAY_OF_ONE(Log, kLn)
BELAY_OF_ONE(Log2, kLog2)
BELAY_OF_ONE(Log10, kLog10)
BELAY_OF_ONE(Neg, kNeg)
BELAY_OF_ONE(Not, kNot)
BELAY_OF_ONE(Relu, kRelu)
BELAY_OF_ONE(Sqrt, kSqrt)
BELAY_OF_TWO(AbsSub, kAbsSub)
BELAY_OF_TWO(Add, kAdd)
BELAY_OF_TWO(And, kAnd)
BELAY_OF_TWO(Div, kDiv)
BELAY_OF_TWO(Max, kMax)
BELAY_OF_TWO(Min, kMin)
BELAY_OF_TWO(Mul, kMul)
BELAY_OF_TWO(MulAddDst, kMulAddDst)
BELAY_OF_TWO(MulDstAdd, kMulDstAdd)
BELAY_OF_TWO(Or, kOr)
BELAY_OF_TWO(Prelu, kLeakyRelu)
BELAY_OF_TWO(Sub, kSub)
BELAY_OF_TWO(Xor, kXor)
BELAY_WITH_SCALAR(Adds, kAdd)
BELAY_WITH_SCALAR(Axpy, kAxpy)
BELAY_WITH_SCALAR(LeakyRelu, kLeakyRelu)
BELAY_WITH_SCALAR(Maxs, kMax)
BELAY_WITH_SCALAR(Mins, kMin)
BELAY_WITH_SCALAR(Muls, kMul)
BELAY_SHIFT(ShiftLeft)
BELAY_SHIFT(ShiftRight)
BELAY_MOVE(Move)
// Older names.
BELAY_OF_TWO(FusedAbsSub, kAbsSub)
BELAY_OF_TWO(FusedMulDstAdd, kMulDstAdd)
BELAY_OF_TWO(Mula, kMulAddDst)
BELAY_MOVE(Copy)

#undef BELAY_MOVE
#undef BELAY_SHIFT
#undef BELAY_WITH_SCALAR
#undef BELAY_OF_TWO
#undef BELAY_OF_ONE
#undef BELAY_COMPUTE

template <typename T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename U, BELAY_IF_REGISTER(U)>
BELAY_INLINE void Truncate(U& dstReg, const U& srcReg, const MaskReg& mask, BELAY_CALLER) {
  namespace r = belay::kernel::reg;
  r::compute("Truncate", where,
             {U::kBelayShape, r::Operation::kTruncate, static_cast<uint8_t>(roundMode), mode == MaskMergeMode::MERGING},
             dstReg.reg, srcReg.reg, nullptr, 0, &mask);
}

// The second form takes the carry of the first.
#define BELAY_WITH_CARRY(Name, Chained, operation)                                                                    \
  template <typename T = DefaultType, typename U, BELAY_IF_REGISTER(U)>                                               \
  void Name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask, BELAY_CALLER) {       \
    belay::kernel::reg::add_with_carry({#Name, where}, {U::kBelayShape, belay::kernel::reg::Operation::operation},    \
                                       &carry, dstReg.reg, srcReg0.reg, srcReg1.reg, nullptr, &mask);                 \
  }                                                                                                                   \
  template <typename T = DefaultType, typename U>                                                                     \
  void Chained(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& carrySrc,                \
               const MaskReg& mask, BELAY_CALLER) {                                                                   \
    belay::kernel::reg::add_with_carry({#Chained, where}, {U::kBelayShape, belay::kernel::reg::Operation::operation}, \
                                       &carry, dstReg.reg, srcReg0.reg, srcReg1.reg, &carrySrc, &mask);               \
  }
BELAY_WITH_CARRY(Add, AddC, kAdd)
BELAY_WITH_CARRY(Sub, SubC, kSub)
BELAY_WITH_CARRY(AddCarryOut, AddCarryOuts, kAdd)
BELAY_WITH_CARRY(SubCarryOut, SubCarryOuts, kSub)
#undef BELAY_WITH_CARRY

template <typename T = DefaultType, typename U, BELAY_IF_REGISTER(U)>
void Mull(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1, const MaskReg& mask, BELAY_CALLER) {
  belay::kernel::reg::multiply_long({"Mull", where}, U::kBelayShape, dstReg0.reg, dstReg1.reg, srcReg0.reg, srcReg1.reg,
                                    &mask);
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, BELAY_IF_REGISTER(U)>
BELAY_INLINE void Compare(MaskReg& dst, const U& srcReg0, const U& srcReg1, const MaskReg& mask, BELAY_CALLER) {
  belay::kernel::reg::compare("Compare", where, {U::kBelayShape, {}, static_cast<uint8_t>(mode)}, &dst, srcReg0.reg,
                              srcReg1.reg, 0, &mask);
}

#define BELAY_COMPARE_SCALAR(Name)                                                                                \
  template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S, BELAY_IF_REGISTER(U)>   \
  BELAY_INLINE void Name(MaskReg& dst, const U& srcReg, S scalarValue, const MaskReg& mask, BELAY_CALLER) {       \
    belay::kernel::reg::compare(#Name, where, {U::kBelayShape, {}, static_cast<uint8_t>(mode)}, &dst, srcReg.reg, \
                                nullptr, belay::kernel::reg::lane_bits<U>(scalarValue), &mask);                   \
  }
BELAY_COMPARE_SCALAR(Compares)
BELAY_COMPARE_SCALAR(CompareScalar)
#undef BELAY_COMPARE_SCALAR

template <typename T = DefaultType, typename S, typename U, BELAY_IF_REGISTER(U)>
BELAY_INLINE void Duplicate(U& dstReg, S scalarValue, BELAY_CALLER) {
  namespace r = belay::kernel::reg;
  r::duplicate({"Duplicate", where}, {U::kBelayShape}, dstReg.reg, nullptr, false, r::lane_bits<U>(scalarValue),
               nullptr);
}

template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename U,
          BELAY_IF_REGISTER(U), std::enable_if_t<!belay::kernel::reg::kIsRegister<S>, int> = 0>
BELAY_INLINE void Duplicate(U& dstReg, S scalarValue, const MaskReg& mask, BELAY_CALLER) {
  namespace r = belay::kernel::reg;
  r::duplicate({"Duplicate", where}, r::kWork<U, r::Operation::kMove, mode>, dstReg.reg, nullptr, false,
               r::lane_bits<U>(scalarValue), &mask);
}

template <typename T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename U, BELAY_IF_REGISTER(U)>
BELAY_INLINE void Duplicate(U& dstReg, const U& srcReg, const MaskReg& mask, BELAY_CALLER) {
  namespace r = belay::kernel::reg;
  r::duplicate({"Duplicate", where}, r::kWork<U, r::Operation::kMove, mode>, dstReg.reg, srcReg.reg,
               pos == HighLowPart::HIGHEST, 0, &mask);
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename S, typename U,
          BELAY_IF_REGISTER(U)>
void Arange(U& dstReg, S scalarValue, BELAY_CALLER) {
  namespace r = belay::kernel::reg;
  r::count_from({"Arange", where}, U::kBelayShape, dstReg.reg, r::lane_bits<U>(scalarValue),
                order == IndexOrder::DECREASE_ORDER);
}

// ---- Between types
inline constexpr CastTrait castTrait{};

template <typename T = DefaultType, typename U = DefaultType, const CastTrait& trait = castTrait, typename S,
          typename V, BELAY_IF_REGISTER(S)>
BELAY_INLINE void Cast(S& dstReg, const V& srcReg, const MaskReg& mask, BELAY_CALLER) {
  constexpr belay::kernel::reg::Conversion kConversion{S::kBelayShape,
                                                       V::kBelayShape,
                                                       static_cast<int8_t>(trait.layoutMode),
                                                       static_cast<int8_t>(trait.satMode),
                                                       static_cast<int8_t>(trait.roundMode),
                                                       trait.mrgMode == MaskMergeMode::MERGING};
  belay::kernel::reg::convert({"Cast", where}, kConversion, dstReg.reg, srcReg.reg, nullptr, 0, &mask);
}

#define BELAY_CONVERT(Name, step, layout, merges, ...)                                                      \
  belay::kernel::reg::convert({#Name, where},                                                               \
                              {S::kBelayShape, V::kBelayShape, static_cast<int8_t>(layout), -1, -1, merges, \
                               belay::kernel::reg::Conversion::Step::step},                                 \
                              dstReg.reg, __VA_ARGS__, &mask)
#define BELAY_FUSED_CASTS(ExpSub, MulsCast)                                                                            \
  template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,                    \
            MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V, BELAY_IF_REGISTER(S)>                 \
  BELAY_INLINE void ExpSub(S& dstReg, const V& srcReg0, const V& srcReg1, const MaskReg& mask, BELAY_CALLER) {         \
    namespace r = belay::kernel::reg;                                                                                  \
    if constexpr (std::is_same_v<S, V>) {                                                                              \
      r::compute(#ExpSub, where, r::kWork<S, r::Operation::kExpSub, mode>, dstReg.reg, srcReg0.reg, srcReg1.reg, 0,    \
                 &mask);                                                                                               \
    } else {                                                                                                           \
      BELAY_CONVERT(ExpSub, kExpSub, layout, mode == MaskMergeMode::MERGING, srcReg0.reg, srcReg1.reg, 0);             \
    }                                                                                                                  \
  }                                                                                                                    \
  template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2, RegLayout layout = RegLayout::ZERO,     \
            typename S, typename V, BELAY_IF_REGISTER(S)>                                                              \
  void MulsCast(S& dstReg, const V& srcReg, T2 scalarValue, const MaskReg& mask, BELAY_CALLER) {                       \
    BELAY_CONVERT(MulsCast, kMuls, layout, false, srcReg.reg, nullptr, belay::kernel::reg::lane_bits<V>(scalarValue)); \
  }
BELAY_FUSED_CASTS(ExpSub, MulsCast)
BELAY_FUSED_CASTS(FusedExpSub, FusedMulsCast)

// Of complex numbers.
template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S,
          typename V, BELAY_IF_REGISTER(S), std::enable_if_t<!std::is_same_v<S, V>, int> = 0>
void Abs(S& dstReg, const V& srcReg, const MaskReg& mask, BELAY_CALLER) {
  BELAY_CONVERT(Abs, kModulus, RegLayout::ZERO, mode == MaskMergeMode::MERGING, srcReg.reg, nullptr, 0);
}
#undef BELAY_FUSED_CASTS
#undef BELAY_CONVERT

}  // namespace AscendC::Reg
