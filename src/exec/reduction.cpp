// Sums, maxima and minima over pairs, blocks, repeats or everything. Sums are binary trees that round at each level,
// as the chip's do.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <optional>

#include "arch/soc.h"
#include "exec/operands.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

using isa::ReduceResult;
using isa::Reduction;

constexpr float kLargestHalf = 65504;

struct Reduced {
  const uint8_t* groups;  // one result for each pair, block or repeat
  uint64_t group_bytes;
  std::array<uint8_t, 2 * sizeof(uint32_t)> total;
  std::array<uint32_t, 2> registers;  // the value and the index
};

class Reducer {
 public:
  Reducer(const Instruction& instruction, const Memories& memories)
      : instruction_(instruction),
        rules_(memories.rules),
        src_(instruction.inputs[0]),
        repeat_lanes_(8 * arch::kRepeatBytes / src_.lane_bits),
        group_lanes_(instruction.opcode == Opcode::kReducePairs    ? 2
                     : instruction.opcode == Opcode::kReduceBlocks ? src_.block_lanes()
                                                                   : repeat_lanes_),
        lanes_(src_.lanes.repeats * repeat_lanes_),
        groups_(lanes_ / group_lanes_),
        values_(read_values(memories)) {}

  Reduced sum() {
    auto* sums = arena_.take<float>(lanes_);
    const bool is_by_lanes = instruction_.sum_order == isa::SumOrder::kByLanes;
    add_in_groups(sums, is_by_lanes ? merged_repeats() : values_, is_by_lanes ? repeat_lanes_ : lanes_, group_lanes_);
    fill_empty_groups(sums, 0);
    const bool keeps_groups = instruction_.opcode != Opcode::kReduceAll || instruction_.outputs.size() > 2;
    Reduced reduced{keeps_groups ? packed(sums, groups_) : nullptr, size_bytes(src_.type)};
    if (instruction_.opcode != Opcode::kReduceAll) return reduced;
    if (instruction_.sum_order == isa::SumOrder::kSequence) {
      add_in_sequence(sums);
    } else if (!is_by_lanes) {
      const uint64_t leaves = std::bit_ceil(groups_);
      std::fill(sums + groups_, sums + leaves, -0.0F);
      add_in_groups(sums, sums, leaves, leaves);
    }
    numeric::convert(src_.type, reduced.registers.data(), DataType::kFloat32, sums, 1);
    std::memcpy(reduced.total.data(), reduced.registers.data(), sizeof(uint32_t));
    return reduced;
  }

  // The first NaN wins; otherwise the first of the best.
  Reduced extreme() {
    const bool greatest = instruction_.reduction == Reduction::kMax;
    auto* best = arena_.take<float>(groups_);
    auto* indices = arena_.take<uint32_t>(groups_);
    for (uint64_t group = 0, start = 0; group < groups_; ++group, start += group_lanes_) {
      uint32_t first = 0;
      while (first + 1 < group_lanes_ && !src_.lanes.is_active((start + first) & (repeat_lanes_ - 1))) ++first;
      indices[group] = first + numeric::find_extreme(greatest, values_ + start + first, group_lanes_ - first);
      best[group] = values_[start + indices[group]];
    }
    if (src_.type == DataType::kFloat16 && rules_.has(arch::kFiniteEmptyGroups))
      fill_empty_groups(best, greatest ? -kLargestHalf : kLargestHalf);
    saturate(best, groups_);

    const uint8_t* best_bytes = packed(best, groups_);
    const auto bits_of = [&](uint64_t group) {
      uint16_t half = 0;
      uint32_t whole = 0;
      if (src_.lane_bits == 16) std::memcpy(&half, best_bytes + group * sizeof(half), sizeof(half));
      if (src_.lane_bits == 32) std::memcpy(&whole, best_bytes + group * sizeof(whole), sizeof(whole));
      return half | whole;
    };
    const auto form = static_cast<ReduceResult>(instruction_.mode);
    // The work buffer of kReduceAll holds both.
    const ReduceResult group_form = instruction_.opcode == Opcode::kReduceAll ? ReduceResult::kValueIndex : form;
    auto* results = arena_.take<uint8_t>(groups_ * sizeof(uint64_t));
    Reduced reduced{results, result_bytes(group_form)};
    for (uint64_t group = 0; group < groups_; ++group)
      store_result(results + group * reduced.group_bytes, group_form, bits_of(group), indices[group]);

    const uint64_t winner = numeric::find_extreme(greatest, best, groups_);
    reduced.registers = {bits_of(winner), static_cast<uint32_t>(winner * group_lanes_ + indices[winner])};
    store_result(reduced.total.data(), form, reduced.registers[0], reduced.registers[1]);
    return reduced;
  }

  uint64_t groups_per_repeat() const { return repeat_lanes_ / group_lanes_; }

 private:
  void saturate(float* values, uint64_t count) const {
    if (rules_.saturates(src_.type)) numeric::saturate(src_.type, DataType::kFloat32, values, count);
  }

  void add_in_groups(float* sums, const float* values, uint64_t count, uint64_t group) const {
    if (!rules_.saturates(src_.type)) return numeric::add_in_groups(src_.type, sums, values, count, group);
    for (; group > 1; group /= 2, count /= 2, values = sums) {
      numeric::add_pairs(src_.type, sums, values, count / 2);
      saturate(sums, count / 2);
    }
  }

  // One addition, which rounds and saturates as those of a tree do.
  float add(float a, float b) const {
    if (src_.type == DataType::kFloat32) return a + b;
    float sum = fp::Half(a + b);
    saturate(&sum, 1);
    return sum;
  }

  void add_in_sequence(float* sums) const {
    float total = sums[0];
    for (size_t i = 1; i < groups_; ++i) total = add(total, sums[i]);
    sums[0] = total;
  }

  const float* merged_repeats() {
    auto* merged = arena_.take<float>(repeat_lanes_);
    std::copy_n(values_, repeat_lanes_, merged);
    for (uint64_t lane = repeat_lanes_; lane < lanes_; ++lane)
      merged[lane % repeat_lanes_] = add(merged[lane % repeat_lanes_], values_[lane]);
    return merged;
  }

  // Only some chips write the results of these groups.
  void fill_empty_groups(float* results, float value) const {
    if (group_lanes_ == repeat_lanes_ || !rules_.has(arch::kReducesEmptyGroups)) return;
    for (uint64_t group = 0; group < groups_; ++group) {
      const uint64_t first = group * group_lanes_ % repeat_lanes_;
      const uint64_t end = std::min(first + group_lanes_, src_.lanes.span(group / groups_per_repeat()));
      uint64_t lane = first;
      while (lane < end && !src_.lanes.is_active(lane)) ++lane;
      if (lane >= end) results[group] = value;
    }
  }

  // Every lane of every repeat. The inactive ones hold a value that changes no result.
  const float* read_values(const Memories& memories) {
    const uint8_t* memory = locate(src_, memories);
    const bool is_whole = memories.fast_path && src_.lanes.total_span() == lanes_ && src_.is_dense();
    if (is_whole && src_.type == DataType::kFloat32 && src_.address % sizeof(float) == 0)
      return reinterpret_cast<const float*>(memory);
    auto* values = arena_.take<float>(lanes_);
    if (is_whole) {
      numeric::convert(DataType::kFloat32, values, src_.type, memory, lanes_);
      return values;
    }
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    const Reduction reduction = instruction_.reduction;
    const float neutral = reduction == Reduction::kSum ? -0.0F : reduction == Reduction::kMax ? -kInfinity : kInfinity;
    numeric::fill(sizeof(float), values, std::bit_cast<uint32_t>(neutral), lanes_);
    for (uint64_t repeat = 0; repeat < src_.lanes.repeats; ++repeat) {
      src_.for_each_run(repeat, [&](uint64_t lane, uint64_t count, uint64_t offset_bits) {
        numeric::convert(DataType::kFloat32, values + repeat * repeat_lanes_ + lane, src_.type,
                         memory + offset_bits / 8, count);
      });
    }
    return values;
  }

  const uint8_t* packed(const float* values, uint64_t count) {
    auto* bytes = arena_.take<uint8_t>(size_bytes(src_.type, count));
    numeric::convert(src_.type, bytes, DataType::kFloat32, values, count);
    return bytes;
  }

  uint64_t result_bytes(ReduceResult form) const {
    return form == ReduceResult::kIndex ? sizeof(uint32_t)
                                        : size_bytes(src_.type, form == ReduceResult::kValue ? 1 : 2);
  }

  // It writes eight bytes, of which result_bytes() count.
  void store_result(uint8_t* into, ReduceResult form, uint64_t value, uint64_t index) const {
    const bool starts_with_index = form == ReduceResult::kIndex || form == ReduceResult::kIndexValue;
    if (starts_with_index) std::swap(value, index);
    const uint64_t both = (value & ((uint64_t{1} << src_.lane_bits) - 1)) | index << src_.lane_bits;
    std::memcpy(into, form == ReduceResult::kIndex ? &value : &both, sizeof(both));
  }

  Arena arena_;
  const Instruction& instruction_;
  const NumberRules& rules_;
  const Operand& src_;
  uint64_t repeat_lanes_;
  uint64_t group_lanes_;
  uint64_t lanes_;
  uint64_t groups_;
  const float* values_;
};

// Integers have no order of addition, and their sums wrap. Only whole repeats and whole tensors of them are reduced.
void reduce_integers(const Instruction& instruction, const Memories& memories) {
  const Operand& src = instruction.inputs[0];
  const Operand& dst = instruction.outputs[0];
  const uint8_t* memory = locate(src, memories);
  const uint64_t repeat_lanes = 8 * arch::kRepeatBytes / src.lane_bits;
  const uint64_t group_repeats = instruction.opcode == Opcode::kReduceAll ? src.lanes.repeats : 1;
  const auto form = static_cast<ReduceResult>(instruction.mode);
  // With its sign bit turned over, a signed number compares as an unsigned one does.
  const uint64_t sign = is_unsigned(src.type) ? 0 : uint64_t{1} << (src.lane_bits - 1);
  for (uint64_t group = 0; group < dst.lanes.repeats; ++group) {
    uint64_t sum = 0;
    std::optional<uint64_t> best;
    uint64_t index = 0;
    for (uint64_t repeat = 0; repeat < group_repeats; ++repeat) {
      src.for_each_run(group + repeat, [&](uint64_t first, uint64_t count, uint64_t offset_bits) {
        for (uint64_t i = 0; i < count; ++i) {
          uint64_t lane = 0;
          std::memcpy(&lane, memory + (offset_bits + i * src.lane_bits) / 8, src.lane_bits / 8);
          lane ^= sign;
          sum += lane - sign;
          if (best && (instruction.reduction == Reduction::kMax ? lane <= *best : lane >= *best)) continue;
          best = lane;
          index = repeat * repeat_lanes + first + i;
        }
      });
    }
    std::array<uint64_t, 2> parts{best.value_or(0) ^ sign, index};
    if (form == ReduceResult::kIndexValue) std::swap(parts[0], parts[1]);
    if (form == ReduceResult::kIndex) parts = {index, 0};
    if (instruction.reduction == Reduction::kSum) parts = {sum, 0};
    std::array<uint8_t, sizeof(parts)> result{};
    for (const size_t part : {0, 1}) std::memcpy(&result[part * dst.lane_bits / 8], &parts[part], dst.lane_bits / 8);
    write_repeat(dst, memories, group, result.data());
  }
}

}  // namespace

void execute_reduction(const Instruction& instruction, const Memories& memories) {
  if (!is_floating(instruction.inputs[0].type)) return reduce_integers(instruction, memories);
  const Operand& dst = instruction.outputs[0];
  Reducer reducer(instruction, memories);
  const Reduced reduced = instruction.reduction == Reduction::kSum ? reducer.sum() : reducer.extreme();
  std::memcpy(locate(instruction.outputs[1], memories), reduced.registers.data(), sizeof(reduced.registers));

  if (instruction.opcode == Opcode::kReduceAll) {
    if (instruction.outputs.size() > 2) write_all(instruction.outputs[2], memories, reduced.groups);
    write_all(dst, memories, reduced.total.data());
    return;
  }
  const uint64_t repeat_bytes = reducer.groups_per_repeat() * reduced.group_bytes;
  for (uint64_t repeat = 0; repeat < dst.lanes.repeats; ++repeat) {
    write_repeat(dst, memories, repeat, reduced.groups + repeat * repeat_bytes);
  }
}

}  // namespace belay::exec
