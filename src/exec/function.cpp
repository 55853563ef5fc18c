// Instructions that carry their own arithmetic.
#include <algorithm>
#include <array>
#include <cstring>

#include "exec/operands.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

constexpr size_t kMaxOperands = 8;

// Transposes and broadcasts move lanes one by one, which a fixed size makes quick.
template <size_t Bytes>
void copy_lanes(uint8_t* to, uint64_t to_stride, const uint8_t* from, uint64_t from_stride, uint64_t count) {
  for (uint64_t lane = 0; lane < count; ++lane) std::memcpy(to + lane * to_stride, from + lane * from_stride, Bytes);
}

void transfer(const Operand& operand, const Memories& memories, uint8_t* packed, bool writes) {
  const uint64_t lane_bytes = operand.lane_bits / 8;
  const auto copy = lane_bytes == 1   ? copy_lanes<1>
                    : lane_bytes == 2 ? copy_lanes<2>
                    : lane_bytes == 4 ? copy_lanes<4>
                                      : copy_lanes<8>;
  for (uint64_t repeat = 0; repeat < operand.lanes.repeats; ++repeat, packed += packed_repeat_bytes(operand)) {
    if (operand.block_lanes_log2 != 0 || lane_bytes == 0) {
      writes ? write_repeat(operand, memories, repeat, packed) : read_repeat(operand, memories, repeat, packed);
      continue;
    }
    uint8_t* row = locate(operand, memories) + repeat * operand.repeat_stride_bytes;
    if (!writes && operand.block_stride_bytes == 0) {
      uint64_t lane = 0;
      std::memcpy(&lane, row, lane_bytes);
      numeric::fill(lane_bytes, packed, lane, operand.lanes.per_repeat);
      continue;
    }
    writes ? copy(row, operand.block_stride_bytes, packed, lane_bytes, operand.lanes.per_repeat)
           : copy(packed, lane_bytes, row, operand.block_stride_bytes, operand.lanes.per_repeat);
  }
}

uint8_t* room_for(const Operand& operand, std::vector<uint8_t>& buffer) {
  const uint64_t bytes = operand.lanes.repeats * packed_repeat_bytes(operand);
  if (buffer.size() < bytes) buffer.resize(bytes);
  return buffer.data();
}

// Every source must be read before any result that lies over it is written, and results are written in their order.
bool can_write_directly(const Instruction& instruction, const Operand& dst) {
  const auto is_in_the_way = [&](const Operand& other) {
    return &other != &dst && other.address < dst.address + dst.reach_bytes() &&
           dst.address < other.address + other.reach_bytes();
  };
  return dst.is_dense() && std::ranges::none_of(instruction.inputs, is_in_the_way) &&
         std::ranges::none_of(instruction.outputs, is_in_the_way);
}

}  // namespace

void spoil(const Instruction& instruction, const Memories& memories) {
  for (const Operand& dst : instruction.outputs) std::memset(locate(dst, memories), kUndefinedByte, dst.reach_bytes());
}

void execute_function(const Instruction& instruction, const Memories& memories) {
  thread_local std::vector<std::vector<uint8_t>> buffers(2 * kMaxOperands);
  std::array<uint8_t*, kMaxOperands> outputs{};
  std::array<const uint8_t*, kMaxOperands> inputs{};
  for (size_t i = 0; i < instruction.inputs.size(); ++i) {
    const Operand& src = instruction.inputs[i];
    uint8_t* packed = src.is_dense() ? locate(src, memories) : room_for(src, buffers.at(kMaxOperands + i));
    if (!src.is_dense()) transfer(src, memories, packed, false);
    inputs.at(i) = packed;
  }
  for (size_t i = 0; i < instruction.outputs.size(); ++i) {
    const Operand& dst = instruction.outputs[i];
    outputs.at(i) = can_write_directly(instruction, dst) ? locate(dst, memories) : room_for(dst, buffers[i]);
  }
  (*instruction.function)({outputs.data(), instruction.outputs.size()}, {inputs.data(), instruction.inputs.size()});
  for (size_t i = 0; i < instruction.outputs.size(); ++i) {
    const Operand& dst = instruction.outputs[i];
    if (outputs[i] != locate(dst, memories)) transfer(dst, memories, outputs[i], true);
  }
}

}  // namespace belay::exec
