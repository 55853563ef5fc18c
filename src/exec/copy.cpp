// Rows of bytes between memories, with padding on the way in and atomics on the way out.
#include <algorithm>
#include <bit>
#include <cstring>

#include "exec/operands.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

// `row` holds its data already.
void pad_row(const Instruction& instruction, uint8_t* row, uint64_t row_bytes, uint64_t data_bytes) {
  const uint64_t element_bits = 8 * std::min<uint64_t>(size_bytes(instruction.outputs[0].type), sizeof(uint64_t));
  const uint64_t left_bytes = instruction.left_padding_bytes;
  const auto filler = static_cast<isa::Filler>(instruction.mode);
  uint64_t word = filler == isa::Filler::kValue ? instruction.padding_value : kUndefinedByte * (UINT64_MAX / UINT8_MAX);
  for (uint64_t at = 0; filler == isa::Filler::kFirstElement && at < std::min(element_bits / 8, data_bytes); ++at)
    word ^= ((word >> 8 * at ^ row[left_bytes + at]) & UINT8_MAX) << 8 * at;
  word &= UINT64_MAX >> (64 - element_bits);
  for (uint64_t bits = element_bits; bits < 64; bits *= 2) word |= word << bits;

  const auto fill = [&](uint64_t at, uint64_t end) {
    for (; at < end && (end - at) % sizeof(word) != 0; ++at) row[at] = word >> 8 * (at % sizeof(word));
    const uint64_t turned = std::rotr(word, static_cast<int>(8 * (at % sizeof(word))));
    for (; at < end; at += sizeof(word)) std::memcpy(row + at, &turned, sizeof(turned));
  };
  fill(0, left_bytes);
  fill(left_bytes + data_bytes, row_bytes);
}

void load_rows(const Instruction& instruction, const Memories& memories, uint64_t bytes) {
  const Operand& dst = instruction.outputs[0];
  const Operand& src = instruction.inputs[0];
  const bool has_many = memories.fast_path && src.lanes.repeats > 1;
  const uint8_t* all = has_many ? memories.global->borrow(src.address, src.reach_bytes()) : nullptr;
  uint8_t* into = locate(dst, memories);
  for (uint64_t row = 0; row < src.lanes.repeats; ++row, into += dst.repeat_stride_bytes) {
    const uint64_t from = row * src.repeat_stride_bytes;
    if (all != nullptr) {
      std::memcpy(into + instruction.left_padding_bytes, all + from, bytes);
    } else {
      memories.global->read(src.address + from, into + instruction.left_padding_bytes, bytes);
    }
    if (dst.lanes.per_repeat > bytes) pad_row(instruction, into, dst.lanes.per_repeat, bytes);
  }
}

}  // namespace

void execute_copy(const Instruction& instruction, const Memories& memories) {
  const Operand& dst = instruction.outputs[0];
  const Operand& src = instruction.inputs[0];
  const uint64_t bytes = std::min(src.lanes.per_repeat, dst.lanes.per_repeat);
  if (src.space == Space::kGlobal) return load_rows(instruction, memories, bytes);
  const uint8_t* from = locate(src, memories);
  for (uint64_t row = 0; row < src.lanes.repeats; ++row, from += src.repeat_stride_bytes) {
    const uint64_t to = row * dst.repeat_stride_bytes;
    if (dst.space == Space::kGlobal) {
      memories.global->write(dst.address + to, from, bytes, instruction.reduction, instruction.atomic_type);
    } else {
      std::memmove(locate(dst, memories) + to, from, bytes);
    }
  }
}

void accumulate(isa::Reduction reduction, DataType type, uint8_t* target, const uint8_t* values, uint64_t bytes) {
  using numeric::Operation;
  const Operation operation = reduction == isa::Reduction::kSum   ? Operation::kAdd
                              : reduction == isa::Reduction::kMax ? Operation::kMax
                                                                  : Operation::kMin;
  const uint64_t count = bytes / size_bytes(type);
  if (numeric::has_loop(operation, type)) return numeric::apply(operation, type, target, target, values, count);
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
