#include "isa/opcodes.h"

#include <algorithm>
#include <functional>

#include "isa/support_sets.h"

namespace belay::isa {
namespace {

using enum DataType;
using enum Opcode;
using enum Sources;
using Kind = Arithmetic::Kind;
using Op = Operation;
using Per = Cost::Per;

constexpr uint64_t kRounded =
    set_of(CastMode::kRint, CastMode::kFloor, CastMode::kCeil, CastMode::kRound, CastMode::kTrunc);
constexpr uint64_t kExact = set_of(CastMode::kNone);
constexpr uint64_t kEither = kRounded | kExact;
constexpr uint64_t kToOdd = set_of(CastMode::kOdd);
constexpr Support kAlways = everywhere(kExact);
constexpr Support kNever = everywhere(0);
constexpr Support kNotInBelay = everywhere(0, 0, kAny);

// The 950's page leaves out a few CAST_NONE that arch 2201 takes; they are let through. The 310P's has float to int64
// where its operators cast float to int32.
constexpr Conversion kCasts[] = {
    {kFloat16, kFloat32, kAlways},
    {kFloat32, kFloat16, {kEither | kToOdd, kEither | kToOdd, kExact | kToOdd}},
    {kBfloat16, kFloat32, {kExact, kExact, 0}},
    {kFloat32, kBfloat16, {kRounded, kRounded, 0}},
    {kInt4, kFloat16, {kExact, 0, 0}},
    {kInt8, kFloat16, kAlways},
    {kUint8, kFloat16, kAlways},
    {kInt16, kFloat16, {kEither, kEither, kExact}},
    {kInt16, kFloat32, {kExact, kExact, 0}},
    {kFloat16, kInt4, {kEither, 0, kExact}},
    {kFloat16, kInt8, {kEither, kEither, kEither & ~set_of(CastMode::kRint)}},
    {kFloat16, kUint8, {kEither, kEither, kEither & ~set_of(CastMode::kRint)}},
    {kFloat16, kInt16, {kRounded, kRounded, set_of(CastMode::kRint)}},
    {kFloat16, kInt32, everywhere(kRounded)},
    {kBfloat16, kInt32, {kRounded, kRounded, 0}},
    {kInt32, kInt16, kAlways},
    {kInt32, kFloat16, everywhere(kAny)},  // scaled by SetDeqScale; the mode has no effect
    {kInt32, kFloat32, {kEither, kEither, kExact}},
    {kInt32, kInt64, {kExact, kExact, 0}},
    {kFloat32, kInt16, {kRounded, kRounded, 0}},
    {kFloat32, kInt32, everywhere(kRounded)},
    {kFloat32, kFloat32, {kRounded, kRounded, 0}},
    {kFloat32, kInt64, everywhere(kRounded)},
    {kInt64, kInt32, {kExact, kExact, 0}},
    {kInt64, kFloat32, {kRounded, kRounded, 0}},
    {kInt4, kInt16, only_on_3510(kExact)},
    {kInt4, kBfloat16, only_on_3510(kExact)},
    {kInt8, kInt16, only_on_3510(kExact)},
    {kInt8, kInt32, only_on_3510(kExact)},
    {kUint8, kUint16, only_on_3510(kExact)},
    {kUint8, kUint32, only_on_3510(kExact)},
    {kInt16, kInt4, only_on_3510(kExact)},
    {kInt16, kUint8, only_on_3510(kExact)},
    {kInt16, kInt32, only_on_3510(kExact)},
    {kInt16, kUint32, only_on_3510(kExact)},
    {kUint16, kUint8, only_on_3510(kExact)},
    {kUint16, kUint32, only_on_3510(kExact)},
    {kFloat16, kBfloat16, only_on_3510(kRounded)},
    {kBfloat16, kFloat16, only_on_3510(kRounded)},
    {kInt32, kUint8, only_on_3510(kExact)},
    {kInt32, kUint16, only_on_3510(kExact)},
    {kUint32, kUint8, only_on_3510(kExact)},
    {kUint32, kInt16, only_on_3510(kExact)},
    {kUint32, kUint16, only_on_3510(kExact)},
    {kFloat64, kBfloat16, only_on_3510(kRounded)},
    {kFloat64, kFloat32, only_on_3510(kRounded)},
    {kFloat64, kInt32, only_on_3510(set_of(CastMode::kTrunc))},
    {kFloat64, kInt64, only_on_3510(set_of(CastMode::kTrunc))},
    {kFloat4E2M1, kBfloat16, only_on_3510(kExact)},
    {kFloat4E1M2, kBfloat16, only_on_3510(kExact)},
    {kHifloat8, kFloat16, only_on_3510(kExact)},
    {kHifloat8, kFloat32, only_on_3510(kExact)},
    {kFloat8E5M2, kFloat32, only_on_3510(kExact)},
    {kFloat8E4M3, kFloat32, only_on_3510(kExact)},
    {kBfloat16, kFloat4E2M1, only_on_3510(kRounded)},
    {kBfloat16, kFloat4E1M2, only_on_3510(kRounded)},
    {kFloat16, kHifloat8, only_on_3510(set_of(CastMode::kRound, CastMode::kHybrid))},
    {kFloat32, kHifloat8, only_on_3510(set_of(CastMode::kRound, CastMode::kHybrid))},
    {kFloat32, kFloat8E5M2, only_on_3510(set_of(CastMode::kRint))},
    {kFloat32, kFloat8E4M3, only_on_3510(set_of(CastMode::kRint))},
    {kInt64, kFloat64, kNotInBelay},
    {kComplex32, kComplex64, kNotInBelay},
    {kComplex64, kComplex32, kNotInBelay},
    {kComplex64, kComplex64, kNotInBelay},
};

constexpr Conversion kReluCasts[] = {{kFloat16, kInt8, kAlways},
                                     {kInt16, kInt8, {kExact, 0, kExact}},
                                     {kFloat32, kFloat16, kAlways},
                                     {kInt64, kInt32, only_on_3510(kExact)},
                                     {kInt64, kFloat32, kNotInBelay}};
constexpr Conversion kMulCasts[] = {{kFloat16, kInt8, kAlways},
                                    {kFloat16, kUint8, kAlways},
                                    {kInt64, kInt32, only_on_3510(kExact)},
                                    {kInt64, kFloat32, kNotInBelay}};
constexpr Conversion kMulsCasts[] = {{kFloat32, kFloat16, only_on_3510(kExact)}};
constexpr Conversion kDequantization[] = {{kInt32, kFloat16, {kExact, 0, kExact}}};
constexpr Conversion kAxpyWidening[] = {{kFloat16, kFloat32, kAlways}};
constexpr Conversion kMulAddWidening[] = {{kFloat16, kFloat32, {kExact, 0, kExact}}};

constexpr Types kAnyType{everywhere(kAny)};
constexpr Types kFloating{everywhere(kFloats)};
constexpr Types kSums{everywhere(kSigned, kNumbers, kComplex)};
constexpr Types kExtremes{everywhere(kSigned, kNumbers)};
constexpr Types kBitwise{everywhere(kWords, kAllIntegers)};
constexpr Types kShifted{{kIntegers, kIntegers, 0, kAllIntegers}};
constexpr Types kRectified{{kFloats | set_of(kInt16), kFloats, kFloats | set_of(kInt16), kLongs}};
constexpr Types kScores{{kFloats, kFloats, 0}};

constexpr Arithmetic steps(Op first, std::optional<Op> second = {}) { return {Kind::kSteps, first, second}; }
constexpr Arithmetic relu_of(Op first, std::optional<Op> second = {}) { return {Kind::kSteps, first, second, true}; }

// `function` takes two numbers of one type, and ignores the second if it has one source.
template <typename Function>
constexpr Arithmetic each_lane(Function function) {
  return {.kind = Kind::kFunction, .function = {function, function}};
}

constexpr Cost kQuick{Per::kRepeat};
constexpr Cost kSlow{Per::kRepeatLane, 1.0 / 32};
constexpr Cost kByBytes{Per::kBytes};
constexpr double kReductionCycles = 7;

// No dtype is asked of these here, and their own pipes price them, unless the vector unit does the moving.
constexpr OpcodeRow moving(Opcode opcode, Family family, Loop loop) {
  return {opcode, "", family, kAnyType, loop, Spread::kBytes, kByBytes};
}

constexpr OpcodeRow ordering(Opcode opcode) { return moving(opcode, Family::kOrder, Loop::kNone); }

}  // namespace

// In the order of the enumeration. A row has no default, so the table does not compile without each one.
// clang-format off
constexpr std::array<OpcodeRow, static_cast<size_t>(kEnd)> kOpcodes{{
    // ---- Lane-wise: opcode, calls, sources, types, arithmetic, spread, cost
    {kMove, "Copy", kOne, {{kMovable, kMovable, 0, kNumbers}}, {Kind::kMove}, Spread::kBit, kQuick},
    {kFill, "Duplicate", kOne, {everywhere(kMovable, kNumbers | kComplex | kNarrowFloats | set_of(kBool))},
     {Kind::kMove}, Spread::kConstant, kQuick},
    {kIndex, "CreateVecIndex", kOne, {everywhere(kSigned, set_of(kInt8, kInt64))},
     {Kind::kIndex}, Spread::kConstant, kQuick},
    {kAdd, "Add Adds", kTwoFolding, kSums, steps(Op::kAdd), Spread::kLane, kQuick},
    {kSub, "Sub Subs", kTwoFolding, kSums, steps(Op::kSub), Spread::kDifference, kQuick},
    {kMul, "Mul Muls", kTwoFolding, {everywhere(kSigned, kNumbers & ~kBytes, kComplex)},
     steps(Op::kMul), Spread::kProduct, kQuick},
    {kDiv, "Div Divs", kTwo, {everywhere(kFloats, kIntegers | kLongs, kComplex)},
     steps(Op::kDiv), Spread::kLane, kSlow},
    {kMax, "Max Maxs", kTwoFolding, kExtremes, steps(Op::kMax), Spread::kLane, kQuick},
    {kMin, "Min Mins", kTwoFolding, kExtremes, steps(Op::kMin), Spread::kLane, kQuick},
    {kAnd, "And Ands", kTwo, kBitwise, steps(Op::kAnd), Spread::kAnd, kQuick},
    {kOr, "Or Ors", kTwo, kBitwise, steps(Op::kOr), Spread::kOr, kQuick},
    {kXor, "", kTwo, kAnyType, steps(Op::kXor), Spread::kBit, kQuick},
    {kNot, "Not", kOne, {everywhere(kWords, kAllIntegers | kFloats)}, steps(Op::kNot), Spread::kBit, kQuick},
    {kShiftLeft, "ShiftLeft", kShift, kShifted, steps(Op::kShiftLeft), Spread::kLane, kQuick},
    {kShiftRight, "ShiftRight", kShift, kShifted, steps(Op::kShiftRight), Spread::kLane, kQuick},
    {kAbs, "Abs", kOne, {{kFloats, kSigned | set_of(kInt8), kFloats, kSigned | set_of(kInt8, kInt64), kComplex}},
     steps(Op::kAbs), Spread::kLane, kQuick},
    {kNeg, "Neg", kOne, {only_on_3510(kSigned | set_of(kInt8, kInt64))},
     each_lane([](auto x, decltype(x) /*unused*/) { return -x; }), Spread::kLane, kQuick},
    {kRelu, "Relu", kOne, {everywhere(kFloats | set_of(kInt32), set_of(kInt64))},
     steps(Op::kRelu), Spread::kLane, kQuick},
    {kExp, "Exp", kOne, kFloating, steps(Op::kExp), Spread::kLane, kSlow},
    {kLn, "Ln", kOne, kFloating, steps(Op::kLn), Spread::kLane, kSlow},
    {kSqrt, "Sqrt", kOne, kFloating, steps(Op::kSqrt), Spread::kLane, kSlow},
    {kRsqrt, "Rsqrt", kOne, kFloating, steps(Op::kRsqrt), Spread::kLane, kQuick},
    {kReciprocal, "Reciprocal", kOne, {everywhere(kFloats, 0, kLongs)},
     steps(Op::kReciprocal), Spread::kLane, kQuick},
    {kLeakyRelu, "LeakyRelu", kTwo, kFloating, steps(Op::kLeakyRelu), Spread::kLane, kQuick},
    {kAddRelu, "AddRelu", kTwoFolding, kRectified, relu_of(Op::kAdd), Spread::kLane, kQuick},
    {kSubRelu, "SubRelu", kTwoFolding, kRectified, relu_of(Op::kSub), Spread::kLane, kQuick},
    {kAddReluCast, "AddReluCast", kTwo, {kNever, kReluCasts}, relu_of(Op::kAdd), Spread::kLane, kQuick},
    {kSubReluCast, "SubReluCast", kTwo, {kNever, kReluCasts}, relu_of(Op::kSub), Spread::kLane, kQuick},
    {kMulCast, "MulCast", kTwo, {kNever, kMulCasts}, steps(Op::kMul), Spread::kLane, kQuick},
    {kMulsCast, "MulsCast", kTwo, {kNever, kMulsCasts},
     {.kind = Kind::kSteps, .first = Op::kMul, .rounding = CastMode::kRound}, Spread::kProduct, kQuick},
    {kAddDeqRelu, "AddDeqRelu", kTwoThenScale, {kNever, kDequantization},
     relu_of(Op::kAdd, Op::kMul), Spread::kLane, kQuick},
    {kAxpy, "Axpy", kTwoThenDst, {everywhere(kFloats, kLongs | kBrain), kAxpyWidening},
     steps(Op::kMul, Op::kAdd), Spread::kLane, kQuick},
    {kMulAddDst, "MulAddDst", kTwoThenDst, {{kFloats, kFloats | kIntegers, kFloats, kLongs}, kMulAddWidening},
     steps(Op::kMul, Op::kAdd), Spread::kLane, {Per::kRepeat, 2}},
    {kFusedMulAdd, "FusedMulAdd", kDstBetween, {everywhere(kFloats, kLongs | kBrain)},
     steps(Op::kMul, Op::kAdd), Spread::kLane, kQuick},
    {kMulAddRelu, "MulAddRelu FusedMulAddRelu", kDstBetween, {everywhere(kFloats, kLongs)},
     relu_of(Op::kMul, Op::kAdd), Spread::kLane, kQuick},
    {kCast, "Cast", kOne, {kNever, kCasts}, {Kind::kCast, Op::kMul}, Spread::kLane, kQuick},
    {kCompare, "Compare Compares CompareScalar", kOwn, {everywhere(kFloats, kNumbers, set_of(kFloat64))},
     {Kind::kCompare}, Spread::kLane, kQuick},
    {kSelect, "Select", kOwn, {everywhere(kFloats, kNumbers | kComplex)}, {Kind::kSelect}, Spread::kChosen, kQuick},

    // ---- The others: opcode, calls, family, types, loop, spread, cost
    {kReducePairs, "ReducePairElem PairReduceSum", Family::kReduction, kFloating,
     Loop::kReduce, Spread::kGroup, {Per::kSourceRepeat}},
    {kReduceBlocks, "ReduceDataBlock BlockReduceSum BlockReduceMax BlockReduceMin", Family::kReduction, kFloating,
     Loop::kReduce, Spread::kGroup, {Per::kHalfRepeat, kReductionCycles}},
    {kReduceRepeats, "ReduceRepeat WholeReduceSum WholeReduceMax WholeReduceMin RepeatReduceSum", Family::kReduction,
     {everywhere(kFloats, kIntegers)}, Loop::kReduce, Spread::kGroup, {Per::kSourceRepeat, kReductionCycles}},
    {kReduceAll, "ReduceSum ReduceMax ReduceMin", Family::kReduction, {everywhere(kFloats, kIntegers | kLongs)},
     Loop::kReduce, Spread::kGroup, {Per::kTreeRepeat, kReductionCycles}},

    {kPermute, "", Family::kRearrangement, kAnyType, Loop::kPermute, Spread::kPermuted, kByBytes},
    {kBroadcastBlocks, "Brcb", Family::kRearrangement, {{kMovable, kMovable, kPlain, kLongs | kBytes}},
     Loop::kBroadcast, Spread::kBlock, kByBytes},
    {kGather, "Gather", Family::kRearrangement, {{kMovable, kPlain | kBytes, kPlain, kNumbers}},
     Loop::kGather, Spread::kGathered, {Per::kOffset, 1.0 / 5}},
    {kGatherBlocks, "Gatherb", Family::kRearrangement,
     {{set_of(kUint16, kUint32), kMovable | kBytes | set_of(kInt64), 0, kNumbers}},
     Loop::kGather, Spread::kGathered, {Per::kPackedRepeat, 3}},
    {kScatter, "Scatter", Family::kRearrangement, {{0, kPlain | kBytes, kFloats | set_of(kUint16, kUint32), kNumbers}},
     Loop::kScatter, Spread::kScattered, {Per::kOffset, 1.0 / 5}},
    {kGatherMask, "GatherMask", Family::kRearrangement, {{kMovable, kPlain, kPlain, kBytes}},
     Loop::kGatherMask, Spread::kKept, {Per::kSourceRepeat, 2}},
    {kSort32, "Sort32", Family::kRearrangement, kScores, Loop::kSort32, Spread::kSorted, {Per::kResult, 0.5}},
    {kMergeSort, "MrgSort", Family::kRearrangement, kScores, Loop::kMergeSort, Spread::kMerged, {Per::kResult, 0.5}},

    {kMapLanes, "", Family::kFunction, kAnyType, Loop::kFunction, Spread::kLane, {Per::kFormulaStep}},
    {kMapRows, "", Family::kFunction, kAnyType, Loop::kFunction, Spread::kRow, {Per::kFormulaStep}},
    {kSpoil, "", Family::kFunction, kAnyType, Loop::kSpoil, Spread::kAll, {Per::kBytes, 0}},

    moving(kCopy, Family::kCopy, Loop::kCopy),
    moving(kCopyPadded, Family::kCopy, Loop::kCopy),
    moving(kCopyBlocks, Family::kCube, Loop::kCopyBlocks),
    moving(kFillRows, Family::kCube, Loop::kFillRows),
    moving(kWiden, Family::kCube, Loop::kWiden),
    moving(kTransposeFractals, Family::kCube, Loop::kTransposeFractals),
    moving(kUnfold, Family::kCube, Loop::kUnfold),
    moving(kMmad, Family::kCube, Loop::kMmad),
    moving(kFixpipe, Family::kCube, Loop::kFixpipe),

    ordering(kBarrier), ordering(kSetFlag), ordering(kWaitFlag), ordering(kQueueSignal), ordering(kQueueWait),
    ordering(kCrossCore), ordering(kCacheFlush),
}};
// clang-format on

constexpr Support kEqualityTypes{set_of(kInt32), 0, 0};
constexpr Support kScalarComparisonTypes{0, kIntegers, 0};
constexpr Support kAtomicTypes{kSigned | set_of(kInt8, kBfloat16), kSigned, kFloats | set_of(kInt16)};

static_assert(std::ranges::adjacent_find(kOpcodes, std::greater_equal(), &OpcodeRow::opcode) == kOpcodes.end(),
              "the rows must be in the order of Opcode, one for each");
static_assert(std::ranges::all_of(kOpcodes,
                                  [](const OpcodeRow& row) {
                                    const bool has_three = row.sources == kTwoThenDst || row.sources == kDstBetween ||
                                                           row.sources == kTwoThenScale;
                                    if (!row.arithmetic) return row.family != Family::kLanewise;
                                    return row.arithmetic->second.has_value() == has_three;
                                  }),
              "a lane-wise row has arithmetic, with a second step for a third source and for nothing else");

}  // namespace belay::isa
