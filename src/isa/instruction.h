// One entry of a core's instruction stream. Every reader of the stream sees the same, and changes none of it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "belay/abi/opcode.h"
#include "belay/abi/source_location.h"
#include "isa/accuracy.h"
#include "isa/cube.h"
#include "isa/footprint.h"
#include "isa/opcodes.h"

namespace belay::isa {

// Offsets in Space::kRegister.
constexpr uint32_t kCompareMaskRegister = 0;
constexpr uint32_t kCompareMaskBytes = 16;
constexpr uint32_t kReduceValueRegister = 16;
constexpr uint32_t kReduceIndexRegister = 20;
constexpr uint32_t kMergeCountsRegister = 24;
constexpr uint32_t kRegisterBytes = 32;

constexpr uint32_t kSortGroupLanes = 32;
constexpr uint32_t kSortEntryBytes = 8;  // a score in the low half, its index in the high half

// What kCopyPadded puts around each row.
enum class Filler : uint8_t { kValue, kFirstElement, kUndefined };

// How kReduceAll adds its repeats: their sums in a tree or in sequence, or their lanes before any sum.
enum class SumOrder : uint8_t { kTree, kSequence, kByLanes };

// Takes each operand's lanes as one packed array.
using Function = std::function<void(std::span<uint8_t* const> outputs, std::span<const uint8_t* const> inputs)>;

// Slots from here on order the buffers inside Matmul and the convolution, and belong to no queue.
constexpr int64_t kFirstLibrarySlot = 1 << 16;
// And from here on they are mutexes, whose signal is for any pipe.
constexpr int64_t kFirstMutexSlot = 1 << 17;
constexpr Pipe addressee_of(int64_t slot, Pipe from, Pipe to) { return slot >= kFirstMutexSlot ? from : to; }

// The mode of a kQueueWait in which a producer waits for the only buffer that it has.
constexpr uint8_t kOnlyBuffer = 1;

// The modes of a scalar access, beyond the fillers of other copies.
constexpr uint8_t kBypassesCache = 0x80;
constexpr uint8_t kUnseenAccess = 0x81;   // no value reaches the kernel
constexpr uint8_t kMovedByKernel = 0x82;  // its own code moves the bytes, or has moved them
constexpr uint8_t kPrintedAccess = 0x83;  // unseen too, and the call waits for the values by itself
// Of a copy on pipe V: a load or a store of a vector function, or of its threads. The kernel's side moves the bytes.
constexpr uint8_t kInFunction = 0x84;
constexpr uint8_t kSignalOfThreads = 0x85;  // such a store, which other cores may be polling for
// Of a copy on pipe MTE2: one of those that stand for a copy of several axes.
constexpr uint8_t kPartOfAxes = 0x86;

constexpr bool is_unseen(uint8_t mode) { return mode == kUnseenAccess || mode == kPrintedAccess; }

// clang-format off
// Operands by opcode, outputs <- inputs:
//   lane by lane        dst <- sources; then dst again, or the scale, where the operation reads those
//   kSelect             dst <- selector bits, src0, src1
//   kReduce*            dst, registers, and the work buffer if it is used <- src
//   kPermute            the inputs' lanes, in order, become the outputs'; with several inputs, one from each in turn
//   kGather*            dst <- offsets, the span that they point into, the immediate offset of that span
//   kScatter            the span <- offsets, src, the immediate offset of that span
//   kGatherMask         dst <- pattern bits, src
//   kSort32             dst <- scores, indices
//   kMergeSort          dst, registers <- the sorted lists
//   kMapLanes           a lane of each output <- that lane of each input
//   kMapRows            a repeat of each output <- that repeat of each input
//   kSpoil              the outputs become undefined
//   kCopy, kCopyPadded  dst <- src
//   kCopyBlocks         dst <- src, either of which may lie in blocks; the rest of a longer dst row becomes 0
//   kFillRows           dst <- padding_value
//   kWiden              dst <- src, as float32
//   kTransposeFractals  dst <- src; both are fractal matrices, as isa/cube.h has them
//   kUnfold             a fractal matrix <- the image that `window` slides over, then any part of it that wraps round
//   kMmad               C <- A, B transposed, then C or the bias unless it starts at 0, then a sparse index or two scales
//   kFixpipe            dst <- C, then the scale of all columns or of each, if it quantises
// clang-format on
struct Instruction {
  Opcode opcode;
  Pipe pipe;
  const char* api;
  SourceLocation where;
  std::span<const Operand> outputs;
  std::span<const Operand> inputs;

  // A CastMode, Comparison, ReduceResult or Filler. For kShiftRight: whether it rounds. For kIndex: lanes per repeat.
  // For kMergeSort: whether it stops when one list ends. For kQueueWait: 0 or kOnlyBuffer. For a scalar access: 0, or
  // one of the modes above. For kMapLanes and kMapRows: the chip's instructions that it stands for.
  uint8_t mode = 0;
  Reduction reduction = Reduction::kNone;  // of a kReduce*, or of an atomic store
  SumOrder sum_order = SumOrder::kTree;
  DataType atomic_type = DataType::kOther;
  uint8_t left_padding_bytes = 0;
  Accuracy accuracy = Accuracy::kExact;  // of kMapLanes and kMapRows; accuracy_of() knows the others
  uint64_t padding_value = 0;
  const Domain* domain = nullptr;  // null if the call's page sets no limit on its sources' values

  // If not 0, the instruction is lane-wise, with one output, and each operand in memory is an unbroken array of this
  // many lanes. Readers could find that out, only more slowly.
  uint64_t dense_lanes = 0;

  Pipe other_pipe = Pipe::kAll;  // the far end of a flag or a queue
  uint64_t accesses = 1;         // the scalar loads or stores that it stands for
  int64_t event = 0;             // a flag's id, or a queue buffer's slot

  // Of kMmad and kFixpipe: 2 or 3 if the hardware orders the two pipes' use of these bytes of L0C; 3 hands them over.
  uint8_t unit_flag = 0;
  bool is_for_other_core = false;       // the output is in that core's memory
  const Function* function = nullptr;   // of kMapLanes and kMapRows
  const Window* window = nullptr;       // of kUnfold
  const Product* product = nullptr;     // of kMmad
  const WriteOut* write_out = nullptr;  // of kFixpipe
};

inline bool is_in_function(const Instruction& instruction) {
  return instruction.opcode == Opcode::kCopy &&
         (instruction.mode == kInFunction || instruction.mode == kSignalOfThreads);
}

// What `dense_lanes` may say of a lane-wise instruction.
inline uint64_t find_dense_lanes(const Instruction& instruction) {
  const auto is_dense = [](const Operand& src) { return src.space == Space::kImmediate || src.is_dense(); };
  const Operand& dst = instruction.outputs[0];
  return dst.is_dense() && std::ranges::all_of(instruction.inputs, is_dense) ? dst.lanes.total_span() : 0;
}

inline bool touches_cube_memory(const Instruction& instruction) {
  const auto is_there = [](const Operand& operand) { return is_cube_memory(operand.space); };
  return std::ranges::any_of(instruction.outputs, is_there) || std::ranges::any_of(instruction.inputs, is_there);
}

}  // namespace belay::isa
