// One entry of a core's instruction stream. Every reader of the stream sees the same, and changes none of it.
#pragma once

#include <cstdint>
#include <span>

#include "belay/detail/opcode.h"
#include "belay/detail/source_location.h"
#include "isa/footprint.h"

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

// The order in which kReduceAll adds the sums of its repeats.
enum class SumOrder : uint8_t { kTree, kSequence };

// Operands by opcode, outputs <- inputs:
//   lane by lane      dst <- sources; then dst again, or the scale, where the operation reads those
//   kSelect           dst <- selector bits, src0, src1
//   kReduce*          dst, registers, and the work buffer if it is used <- src
//   kPermute          the inputs' lanes, in order, become the outputs' lanes; with several inputs, one from each in
//   turn kGather*          dst <- offsets, the span that they point into, the immediate offset of that span kScatter
//   the span <- offsets, src, the immediate offset of that span kGatherMask       dst <- pattern bits, src kSort32 dst
//   <- scores, indices kMergeSort        dst, registers <- the sorted lists kCopy*            dst <- src
struct Instruction {
  Opcode opcode;
  Pipe pipe;
  const char* api;
  SourceLocation where;
  std::span<const Operand> outputs;
  std::span<const Operand> inputs;

  // A CastMode, Comparison, ReduceResult or Filler. For kShiftRight: whether it rounds. For kIndex: lanes per repeat.
  uint8_t mode = 0;
  Reduction reduction = Reduction::kNone;  // of a kReduce*, or of an atomic store
  SumOrder sum_order = SumOrder::kTree;
  DataType atomic_type = DataType::kOther;
  uint8_t left_padding_bytes = 0;
  uint64_t padding_value = 0;

  Pipe other_pipe = Pipe::kAll;  // the far end of a flag or a queue
  int64_t event = 0;             // a flag's id, or a queue buffer's slot
};

constexpr bool is_lanewise(Opcode opcode) { return opcode <= Opcode::kSelect; }
constexpr bool is_reduction(Opcode opcode) { return opcode >= Opcode::kReducePairs && opcode <= Opcode::kReduceAll; }
constexpr bool is_rearrangement(Opcode opcode) { return opcode >= Opcode::kPermute && opcode <= Opcode::kMergeSort; }
constexpr bool is_copy(Opcode opcode) { return opcode == Opcode::kCopy || opcode == Opcode::kCopyPadded; }

}  // namespace belay::isa
