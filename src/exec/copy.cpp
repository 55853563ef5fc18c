// Rows of bytes between memories, with padding on the way in and atomics on the way out.
#include <algorithm>
#include <cstring>

#include "exec/operands.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

void pad_row(const Instruction& instruction, uint8_t* row, uint64_t row_bytes, uint64_t data_bytes) {
  const uint64_t element_bytes = std::min<uint64_t>(size_bytes(instruction.outputs[0].type), sizeof(uint64_t));
  const uint64_t left_bytes = instruction.left_padding_bytes;
  uint8_t pattern[sizeof(uint64_t)];
  std::memset(pattern, kUndefinedByte, sizeof(pattern));
  const auto filler = static_cast<isa::Filler>(instruction.mode);
  if (filler == isa::Filler::kValue) std::memcpy(pattern, &instruction.padding_value, sizeof(pattern));
  if (filler == isa::Filler::kFirstElement) std::memcpy(pattern, row + left_bytes, std::min(element_bytes, data_bytes));
  for (uint64_t at = 0; at < left_bytes; ++at) row[at] = pattern[at % element_bytes];
  for (uint64_t at = left_bytes + data_bytes; at < row_bytes; ++at) row[at] = pattern[at % element_bytes];
}

}  // namespace

void execute_copy(const Instruction& instruction, const Memories& memories) {
  const Operand& dst = instruction.outputs[0];
  const Operand& src = instruction.inputs[0];
  const uint64_t bytes = std::min(src.lanes.per_repeat, dst.lanes.per_repeat);
  for (uint64_t row = 0; row < src.lanes.repeats; ++row) {
    const uint64_t to = row * dst.repeat_stride_bytes;
    const uint64_t from = row * src.repeat_stride_bytes;
    if (dst.space == Space::kGlobal) {
      memories.global->write(dst.address + to, locate(src, memories) + from, bytes, instruction.reduction,
                             instruction.atomic_type);
    } else if (src.space == Space::kGlobal) {
      uint8_t* into = locate(dst, memories) + to;
      memories.global->read(src.address + from, into + instruction.left_padding_bytes, bytes);
      if (dst.lanes.per_repeat > bytes) pad_row(instruction, into, dst.lanes.per_repeat, bytes);
    } else {
      std::memmove(locate(dst, memories) + to, locate(src, memories) + from, bytes);
    }
  }
}

void accumulate(isa::Reduction reduction, DataType type, uint8_t* target, const uint8_t* values, uint64_t bytes) {
  using numeric::Operation;
  const Operation operation = reduction == isa::Reduction::kSum   ? Operation::kAdd
                              : reduction == isa::Reduction::kMax ? Operation::kMax
                                                                  : Operation::kMin;
  const uint64_t count = bytes / size_bytes(type);
  if (type == DataType::kFloat32 || type == DataType::kInt32 || type == DataType::kInt16) {
    return numeric::apply(operation, type, target, target, values, count);
  }
  constexpr uint64_t kChunkLanes = 512;
  float old_values[kChunkLanes];
  float new_values[kChunkLanes];
  for (uint64_t done = 0; done < count; done += kChunkLanes) {
    const uint64_t lanes = std::min(kChunkLanes, count - done);
    const uint64_t offset = size_bytes(type, done);
    numeric::convert(DataType::kFloat32, old_values, type, target + offset, lanes);
    numeric::convert(DataType::kFloat32, new_values, type, values + offset, lanes);
    numeric::apply(operation, DataType::kFloat32, old_values, old_values, new_values, lanes);
    numeric::convert(type, target + offset, DataType::kFloat32, old_values, lanes);
  }
}

}  // namespace belay::exec
