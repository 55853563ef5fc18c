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
  // The cube's memories.
  kL1,
  kL0A,
  kL0B,
  kL0C,
  kBiasTable,
  kFixpipeBuffer,
  kSparseIndex,
  kScalesOfA,
  kScalesOfB,
};

constexpr bool is_cube_memory(Space space) { return space >= Space::kL1; }

// How a global tensor uses L2, as bits. It changes times, and no values.
enum Caching : uint8_t { kLoadsBypassL2 = 1, kStoresBypassL2 = 2, kStaggeredLoads = 4 };

// The pipe that copies from one memory to another.
constexpr Pipe pipe_between(Space dst, Space src) {
  if (src == Space::kL0C || dst == Space::kFixpipeBuffer) return Pipe::kFixpipe;
  if (src == Space::kGlobal) return Pipe::kMte2;
  if (dst == Space::kGlobal || dst == Space::kL1) return Pipe::kMte3;
  return src == Space::kL1 ? Pipe::kMte1 : Pipe::kVector;
}

// Each has a row in src/isa/opcodes.cpp.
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
  kXor,
  kNot,
  kShiftLeft,
  kShiftRight,
  kAbs,
  kNeg,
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
  kMulsCast,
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
  // The high-level API, whose arithmetic the instruction carries.
  kMapLanes,
  kMapRows,
  kSpoil,
  // Rows of bytes between memories.
  kCopy,
  kCopyPadded,
  // The cube path.
  kCopyBlocks,
  kFillRows,
  kWiden,
  kTransposeFractals,
  kUnfold,
  kMmad,
  kFixpipe,
  // Order only; nothing is computed.
  kBarrier,
  kSetFlag,
  kWaitFlag,
  kQueueSignal,
  kQueueWait,
  kCrossCore,
  kCacheFlush,
  kEnd,
};

enum class Comparison : uint8_t { kLess, kGreater, kEqual, kLessEqual, kGreaterEqual, kNotEqual };

enum class Reduction : uint8_t { kNone, kSum, kMax, kMin };

// What a maximum or minimum writes, in the order of CANN's ReduceOrder.
enum class ReduceResult : uint8_t { kValueIndex, kIndexValue, kValue, kIndex };

// CANN's RoundMode.
enum class CastMode : uint8_t { kNone, kRint, kFloor, kCeil, kRound, kTrunc, kOdd, kHybrid };

// What the 950's config asks of Div, Exp, Ln, Reciprocal, Rsqrt and Sqrt, as bits of the instruction's mode.
enum Precision : uint8_t { kKeepsSubnormals = 1, kRoundsCorrectly = 2, kByFastInverse = 4 };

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
