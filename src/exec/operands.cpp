#include "exec/operands.h"

#include <cstring>

namespace belay::exec {
namespace {

void copy_bits(uint8_t* to, uint64_t to_bit, const uint8_t* from, uint64_t from_bit, uint64_t bits) {
  if ((to_bit | from_bit | bits) % 8 == 0) {
    std::memcpy(to + to_bit / 8, from + from_bit / 8, bits / 8);
    return;
  }
  for (; bits > 0; --bits, ++to_bit, ++from_bit) {
    const int bit = from[from_bit / 8] >> from_bit % 8 & 1;
    to[to_bit / 8] = static_cast<uint8_t>((to[to_bit / 8] & ~(1 << to_bit % 8)) | bit << to_bit % 8);
  }
}

}  // namespace

void read_repeat(const Operand& operand, const Memories& memories, uint64_t repeat, uint8_t* packed) {
  const uint8_t* memory = locate(operand, memories);
  // Whole blocks at a stride, as after Brcb. A copy of a known length needs no call.
  const uint64_t bits = operand.lanes.span(repeat) * operand.lane_bits;
  if (memories.fast_path && operand.block_lanes() * operand.lane_bits == 8 * arch::kBlockBytes &&
      !operand.lanes.has_holes && bits % (8 * arch::kBlockBytes) == 0) {
    memory += repeat * operand.repeat_stride_bytes;
    for (uint64_t at = 0; 8 * at < bits; at += arch::kBlockBytes, memory += operand.block_stride_bytes)
      std::memcpy(packed + at, memory, arch::kBlockBytes);
    return;
  }
  operand.for_each_run(repeat, [&](uint64_t lane, uint64_t count, uint64_t offset_bits) {
    copy_bits(packed, lane * operand.lane_bits, memory, offset_bits, count * operand.lane_bits);
  });
}

void write_repeat(const Operand& operand, const Memories& memories, uint64_t repeat, const uint8_t* packed) {
  uint8_t* memory = locate(operand, memories);
  operand.for_each_run(repeat, [&](uint64_t lane, uint64_t count, uint64_t offset_bits) {
    copy_bits(memory, offset_bits, packed, lane * operand.lane_bits, count * operand.lane_bits);
  });
}

std::vector<uint8_t> read_all(const Operand& operand, const Memories& memories) {
  const uint64_t repeat_bytes = packed_repeat_bytes(operand);
  std::vector<uint8_t> packed(operand.lanes.repeats * repeat_bytes);
  for (uint64_t repeat = 0; repeat < operand.lanes.repeats; ++repeat) {
    read_repeat(operand, memories, repeat, packed.data() + repeat * repeat_bytes);
  }
  return packed;
}

void write_all(const Operand& operand, const Memories& memories, const uint8_t* packed) {
  if (operand.is_dense()) return void(std::copy_n(packed, operand.reach_bytes(), locate(operand, memories)));
  for (uint64_t repeat = 0; repeat < operand.lanes.repeats; ++repeat) {
    write_repeat(operand, memories, repeat, packed + repeat * packed_repeat_bytes(operand));
  }
}

void execute(const Instruction& instruction, const Memories& memories) {
  using enum isa::Loop;
  switch (isa::row_of(instruction.opcode).loop) {
    case kLanes: return execute_lanewise(instruction, memories);
    case kReduce: return execute_reduction(instruction, memories);
    case kPermute: return permute(instruction, memories);
    case kBroadcast: return broadcast_blocks(instruction, memories);
    case kGather: return gather(instruction, memories);
    case kScatter: return scatter(instruction, memories);
    case kGatherMask: return gather_mask(instruction, memories);
    case kSort32: return sort32(instruction, memories);
    case kMergeSort: return merge_sort(instruction, memories);
    case kFunction: return execute_function(instruction, memories);
    case kSpoil: return spoil(instruction, memories);
    case kCopy: return execute_copy(instruction, memories);
    case kCopyBlocks: return copy_blocks(instruction, memories);
    case kFillRows: return fill_rows(instruction, memories);
    case kWiden: return widen(instruction, memories);
    case kTransposeFractals: return transpose_fractals(instruction, memories);
    case kUnfold: return execute_unfold(instruction, memories);
    case kMmad: return execute_mmad(instruction, memories);
    case kFixpipe: return execute_fixpipe(instruction, memories);
    case kNone: return;
  }
}

}  // namespace belay::exec
