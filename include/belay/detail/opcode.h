// The vocabulary of the instruction stream, shared by the kernel headers and the library.
#pragma once

#include <cstdint>

namespace belay::isa {

// In the order of the compiler's pipe_t.
enum class Pipe : uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kAll, kFixpipe = 10 };

enum class Space : uint8_t {
  kNone,       // an operand that is absent, or a tensor that was never given memory
  kImmediate,  // the address holds the value
  kGlobal,
  kUnified,
  kRegister,  // the vector unit's special registers
  kScalar,    // a variable of the kernel
  kCube,      // L1, L0 and the tables beside them
};

enum class Opcode : uint8_t {
  // Lane by lane, under the mask.
  kMove,
  kFill,
  kIndex,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAnd,
  kOr,
  kNot,
  kShiftLeft,
  kShiftRight,
  kAbs,
  kRelu,
  kExp,
  kLn,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kLeakyRelu,
  kAddRelu,
  kSubRelu,
  kAddReluCast,
  kSubReluCast,
  kMulCast,
  kAddDeqRelu,
  kAxpy,
  kMulAddDst,
  kFusedMulAdd,
  kMulAddRelu,
  kCast,
  kCompare,
  kSelect,
  // Many lanes into one.
  kReducePairs,
  kReduceBlocks,
  kReduceRepeats,
  kReduceAll,
  // Lanes change places.
  kPermute,
  kBroadcastBlocks,
  kGather,
  kGatherBlocks,
  kScatter,
  kGatherMask,
  kSort32,
  kMergeSort,
  // Rows of bytes between memories.
  kCopy,
  kCopyPadded,
  // Order only; nothing is computed.
  kBarrier,
  kSetFlag,
  kWaitFlag,
  kQueueSignal,
  kQueueWait,
  kCrossCore,
  kCacheFlush,
};

enum class Comparison : uint8_t { kLess, kGreater, kEqual, kLessEqual, kGreaterEqual, kNotEqual };

enum class Reduction : uint8_t { kNone, kSum, kMax, kMin };

// What a maximum or minimum writes, in the order of CANN's ReduceOrder.
enum class ReduceResult : uint8_t { kValueIndex, kIndexValue, kValue, kIndex };

// CANN's RoundMode.
enum class CastMode : uint8_t { kNone, kRint, kFloor, kCeil, kRound, kTrunc, kOdd, kHybrid };

// In the order of CANN's KernelMetaType.
enum class KernelType : uint8_t {
  kVectorOnly,
  kCubeOnly,
  kMixVector,
  kMixCube,
  kMix1To1,
  kMix1To2,
  kAiCore,
  kVectorCore,
  kMixAiCore,
  kMixVectorCore,
};

}  // namespace belay::isa
