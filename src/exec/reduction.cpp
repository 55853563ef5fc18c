// Sums, maxima and minima over pairs, blocks, repeats or everything. Sums are binary trees that round at each level,
// as the chip's do.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "arch/soc.h"
#include "exec/operands.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

using isa::ReduceResult;
using isa::Reduction;

struct Extreme {
  float value;
  uint32_t index;
};

// Every lane of every repeat. The inactive ones hold `neutral`.
std::vector<float> read_values(const Operand& src, const Memories& memories, uint64_t repeat_lanes, float neutral) {
  std::vector<float> values(src.lanes.repeats * repeat_lanes, neutral);
  const uint8_t* memory = locate(src, memories);
  for (uint64_t repeat = 0; repeat < src.lanes.repeats; ++repeat) {
    src.for_each_run(repeat, [&](uint64_t lane, uint64_t count, uint64_t offset_bits) {
      numeric::convert(DataType::kFloat32, &values[repeat * repeat_lanes + lane], src.type, memory + offset_bits / 8,
                       count);
    });
  }
  return values;
}

std::vector<uint8_t> packed_as(DataType type, const std::vector<float>& values) {
  std::vector<uint8_t> bytes(size_bytes(type, values.size()));
  numeric::convert(type, bytes.data(), DataType::kFloat32, values.data(), values.size());
  return bytes;
}

// Leaves one sum for each `group` values; `group` is a power of two.
void add_in_groups(std::vector<float>& values, uint64_t group, DataType type) {
  for (; group > 1; group /= 2) {
    for (size_t i = 0; i < values.size() / 2; ++i) values[i] = values[2 * i] + values[2 * i + 1];
    values.resize(values.size() / 2);
    if (type != DataType::kFloat32) {
      numeric::convert(DataType::kFloat32, values.data(), type, packed_as(type, values).data(), values.size());
    }
  }
}

// The first NaN wins; otherwise the first of the best.
bool beats(float value, float best, Reduction reduction) {
  return !std::isnan(best) && (std::isnan(value) || (reduction == Reduction::kMax ? value > best : value < best));
}

std::vector<Extreme> find_extremes(const std::vector<float>& values, uint64_t group, const Instruction& instruction,
                                   uint64_t repeat_lanes) {
  const isa::Lanes& lanes = instruction.inputs[0].lanes;
  std::vector<Extreme> extremes;
  for (uint64_t start = 0; start < values.size(); start += group) {
    uint32_t first = 0;
    while (first + 1 < group && !lanes.is_active((start + first) % repeat_lanes)) ++first;
    Extreme best{values[start + first], first};
    for (uint32_t i = first + 1; i < group; ++i) {
      if (beats(values[start + i], best.value, instruction.reduction)) best = {values[start + i], i};
    }
    extremes.push_back(best);
  }
  return extremes;
}

std::vector<uint8_t> packed_as(DataType type, const std::vector<Extreme>& extremes, ReduceResult form) {
  const size_t lane_bytes = size_bytes(type);
  std::vector<uint8_t> bytes;
  const auto append = [&](uint32_t bits, size_t count) {
    for (size_t i = 0; i < count; ++i) bytes.push_back(static_cast<uint8_t>(bits >> 8 * i));
  };
  for (const Extreme& extreme : extremes) {
    uint32_t value = 0;
    numeric::convert(type, &value, DataType::kFloat32, &extreme.value, 1);
    if (form == ReduceResult::kIndexValue) append(extreme.index, lane_bytes);
    if (form != ReduceResult::kIndex) append(value, lane_bytes);
    if (form == ReduceResult::kValueIndex) append(extreme.index, lane_bytes);
    if (form == ReduceResult::kIndex) append(extreme.index, sizeof(uint32_t));
  }
  return bytes;
}

struct Reduced {
  std::vector<uint8_t> groups;  // one result for each pair, block or repeat
  std::vector<uint8_t> total;
  Extreme overall{};
};

Reduced sum(std::vector<float> values, uint64_t group, const Instruction& instruction) {
  const DataType type = instruction.inputs[0].type;
  add_in_groups(values, group, type);
  Reduced reduced{packed_as(type, values)};
  if (instruction.opcode != Opcode::kReduceAll) return reduced;
  if (instruction.sum_order == isa::SumOrder::kSequence) {
    for (size_t i = 1; i < values.size(); ++i) values[0] += values[i];
    values.resize(1);
  }
  values.resize(std::bit_ceil(values.size()), -0.0F);
  add_in_groups(values, values.size(), type);
  reduced.total = packed_as(type, values);
  reduced.overall.value = values[0];
  return reduced;
}

Reduced extreme(const std::vector<float>& values, uint64_t group, const Instruction& instruction,
                uint64_t repeat_lanes) {
  const DataType type = instruction.inputs[0].type;
  const auto form = static_cast<ReduceResult>(instruction.mode);
  const std::vector<Extreme> extremes = find_extremes(values, group, instruction, repeat_lanes);
  Extreme best = extremes[0];
  for (size_t i = 1; i < extremes.size(); ++i) {
    if (beats(extremes[i].value, best.value, instruction.reduction)) {
      best = {extremes[i].value, static_cast<uint32_t>(i * group + extremes[i].index)};
    }
  }
  const bool into_work_buffer = instruction.opcode == Opcode::kReduceAll;
  return {packed_as(type, extremes, into_work_buffer ? ReduceResult::kValueIndex : form), packed_as(type, {best}, form),
          best};
}

}  // namespace

void execute_reduction(const Instruction& instruction, const Memories& memories) {
  const Operand& src = instruction.inputs[0];
  const Operand& dst = instruction.outputs[0];
  const uint64_t repeat_lanes = arch::kRepeatBytes / size_bytes(src.type);
  const uint64_t group = instruction.opcode == Opcode::kReducePairs    ? 2
                         : instruction.opcode == Opcode::kReduceBlocks ? src.block_lanes()
                                                                       : repeat_lanes;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Reduced reduced = instruction.reduction == Reduction::kSum
                              ? sum(read_values(src, memories, repeat_lanes, -0.0F), group, instruction)
                              : extreme(read_values(src, memories, repeat_lanes,
                                                    instruction.reduction == Reduction::kMax ? -kInfinity : kInfinity),
                                        group, instruction, repeat_lanes);

  uint32_t registers[2] = {0, reduced.overall.index};
  numeric::convert(src.type, registers, DataType::kFloat32, &reduced.overall.value, 1);
  std::memcpy(locate(instruction.outputs[1], memories), registers, instruction.outputs[1].reach_bytes());

  if (instruction.opcode == Opcode::kReduceAll) {
    if (instruction.outputs.size() > 2) write_all(instruction.outputs[2], memories, reduced.groups.data());
    write_all(dst, memories, reduced.total.data());
    return;
  }
  const uint64_t repeat_bytes = reduced.groups.size() / src.lanes.repeats;
  for (uint64_t repeat = 0; repeat < dst.lanes.repeats; ++repeat) {
    write_repeat(dst, memories, repeat, &reduced.groups[repeat * repeat_bytes]);
  }
}

}  // namespace belay::exec
