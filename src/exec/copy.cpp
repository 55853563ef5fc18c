// Rows of bytes between memories, with padding on the way in and atomics on the way out.
#include <algorithm>
#include <bit>
#include <cstring>

#include "exec/operands.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

// Fills the bytes around the data of each row.
void pad_rows(const Instruction& instruction, uint8_t* first_row, uint64_t data_bytes) {
  const Operand& dst = instruction.outputs[0];
  const uint64_t element_bits = 8 * std::min<uint64_t>(size_bytes(dst.type), sizeof(uint64_t));
  const uint64_t element_mask = UINT64_MAX >> (64 - element_bits);
  const uint64_t repeater = UINT64_MAX / element_mask;
  const uint64_t left_bytes = instruction.left_padding_bytes;
  const auto filler = static_cast<isa::Filler>(instruction.mode);
  const uint64_t given =
      filler == isa::Filler::kValue ? instruction.padding_value : kUndefinedByte * (UINT64_MAX / UINT8_MAX);
  // The part of the pattern that comes from the row. That has no left padding then, and is a block at least.
  const uint64_t own_mask =
      filler != isa::Filler::kFirstElement ? 0 : UINT64_MAX >> (64 - std::min(element_bits, 8 * data_bytes));

  for (uint64_t repeat = 0; repeat < dst.lanes.repeats; ++repeat) {
    uint8_t* row = first_row + repeat * dst.repeat_stride_bytes;
    uint64_t own = 0;
    if (own_mask != 0) std::memcpy(&own, row, sizeof(own));
    const uint64_t word = (((given & ~own_mask) | (own & own_mask)) & element_mask) * repeater;
    const auto fill = [&](uint64_t at, uint64_t end) {
      for (; at < end && (end - at) % sizeof(word) != 0; ++at) row[at] = word >> 8 * (at % sizeof(word));
      const uint64_t turned = std::rotr(word, static_cast<int>(8 * (at % sizeof(word))));
      for (; at < end; at += sizeof(word)) std::memcpy(row + at, &turned, sizeof(turned));
    };
    fill(0, left_bytes);
    fill(left_bytes + data_bytes, dst.lanes.per_repeat);
  }
}

void load_rows(const Instruction& instruction, const Memories& memories, uint64_t bytes) {
  const Operand& dst = instruction.outputs[0];
  const Operand& src = instruction.inputs[0];
  const bool has_many = memories.fast_path && src.lanes.repeats > 1;
  uint8_t* into = locate(dst, memories) + instruction.left_padding_bytes;
  // Where rows overlap, data wins over padding.
  const bool pads = dst.lanes.per_repeat > bytes;
  const bool pads_with_data = static_cast<isa::Filler>(instruction.mode) == isa::Filler::kFirstElement;
  if (pads && !pads_with_data) pad_rows(instruction, locate(dst, memories), bytes);
  if (const uint8_t* all = has_many ? memories.global->borrow(src.address, src.reach_bytes()) : nullptr) {
    copy_rows(into, dst.repeat_stride_bytes, all, src.repeat_stride_bytes, src.lanes.repeats, bytes);
  } else {
    for (uint64_t row = 0; row < src.lanes.repeats; ++row)
      memories.global->read(src.address + row * src.repeat_stride_bytes, into + row * dst.repeat_stride_bytes, bytes);
  }
  if (pads && pads_with_data) pad_rows(instruction, locate(dst, memories), bytes);
}

}  // namespace

void copy_rows(uint8_t* to, uint64_t to_pitch_bytes, const uint8_t* from, uint64_t from_pitch_bytes, uint64_t rows,
               uint64_t bytes) {
  // A short row goes as two parts of a known length, which may overlap. That needs no call.
  const auto in_parts = [&](auto part_bytes) {
    for (; rows != 0; --rows, to += to_pitch_bytes, from += from_pitch_bytes) {
      std::memcpy(to, from, part_bytes);
      std::memcpy(to + bytes - part_bytes, from + bytes - part_bytes, part_bytes);
    }
  };
  if (bytes >= 4 && bytes < 8) return in_parts(std::integral_constant<size_t, 4>());
  if (bytes >= 8 && bytes < 16) return in_parts(std::integral_constant<size_t, 8>());
  if (bytes >= 16 && bytes <= 32) return in_parts(std::integral_constant<size_t, 16>());
  if (bytes > 32 && bytes <= 64) return in_parts(std::integral_constant<size_t, 32>());
  for (; rows != 0; --rows, to += to_pitch_bytes, from += from_pitch_bytes) std::memcpy(to, from, bytes);
}

void store_rows(const Instruction& instruction, const Memories& memories, const Operand& dst, const uint8_t* from,
                uint64_t from_pitch_bytes) {
  if (memories.fast_path && dst.lanes.repeats > 1)
    return memories.global->write_rows(dst, from, from_pitch_bytes, instruction.reduction, instruction.atomic_type);
  for (uint64_t row = 0; row < dst.lanes.repeats; ++row) {
    memories.global->write(dst.address + row * dst.repeat_stride_bytes, from + row * from_pitch_bytes,
                           dst.lanes.per_repeat, instruction.reduction, instruction.atomic_type);
  }
}

void execute_copy(const Instruction& instruction, const Memories& memories) {
  const Operand& dst = instruction.outputs[0];
  const Operand& src = instruction.inputs[0];
  const uint64_t bytes = std::min(src.lanes.per_repeat, dst.lanes.per_repeat);
  if (src.space == Space::kGlobal) return load_rows(instruction, memories, bytes);
  const uint8_t* from = locate(src, memories);
  if (dst.space == Space::kGlobal) {
    Operand stored = dst;
    stored.lanes = isa::Lanes::rows(src.lanes.repeats, bytes);
    return store_rows(instruction, memories, stored, from, src.repeat_stride_bytes);
  }
  for (uint64_t row = 0; row < src.lanes.repeats; ++row)
    std::memmove(locate(dst, memories) + row * dst.repeat_stride_bytes, from + row * src.repeat_stride_bytes, bytes);
}

void accumulate(isa::Reduction reduction, DataType type, uint8_t* target, const uint8_t* values, uint64_t bytes,
                bool saturates) {
  if (saturates && is_floating(type) && size_bits(type) == 16) {
    accumulate(reduction, type, target, values, bytes, false);
    return numeric::saturate(type, type, target, bytes / size_bytes(type));
  }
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
