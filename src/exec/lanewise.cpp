// Operations in which lane i of the result depends on lane i of each source alone.
#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "exec/calculator.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

using numeric::Operation;

// The operation, if one loop of src/numeric computes the instruction with no copy of any source.
inline std::optional<Operation> only_step(const Instruction& instruction, const NumberRules& rules) {
  const isa::Arithmetic& arithmetic = *isa::row_of(instruction.opcode).arithmetic;
  const Operand& first = instruction.inputs[0];
  const bool is_one_step = arithmetic.kind == isa::Arithmetic::Kind::kSteps && !arithmetic.second && !arithmetic.relu &&
                           instruction.mode == 0 && rules.is_plain(instruction.opcode) &&
                           first.space != Space::kImmediate && first.type == instruction.outputs[0].type &&
                           numeric::has_loop(*arithmetic.first, first.type);
  return is_one_step ? arithmetic.first : std::nullopt;
}

// `a` and `b` are the first and the last source, which may be one.
inline void take_step(Operation step, const Instruction& instruction, uint8_t* dst, const uint8_t* a, const uint8_t* b,
                      size_t count) {
  const Operand& last = instruction.inputs.back();
  const DataType type = instruction.inputs[0].type;
  if (last.space == Space::kImmediate) return numeric::apply_scalar(step, type, dst, a, last.address, count);
  numeric::apply(step, type, dst, a, b, count);
}

// The chip reads a whole repeat before it writes any of it. Writing `lanes` lanes from the start of a repeat as they
// are read gives the same only if each source is apart from the destination or is exactly it.
[[gnu::always_inline]] inline bool can_write_at_once(const Instruction& instruction, uint64_t repeat, uint64_t lanes,
                                                     uint32_t unstaged_sources) {
  const Operand& dst = instruction.outputs[0];
  const uint64_t to = dst.address + repeat * dst.repeat_stride_bytes;
  for (const Operand& src : instruction.inputs) {
    const bool is_staged = (std::exchange(unstaged_sources, unstaged_sources >> 1) & 1) == 0;
    if (is_staged || src.space != dst.space) continue;
    const uint64_t from = src.address + repeat * src.repeat_stride_bytes;
    const bool is_apart = 8 * from + lanes * src.lane_bits <= 8 * to || 8 * to + lanes * dst.lane_bits <= 8 * from;
    if (!is_apart && (from != to || src.lane_bits != dst.lane_bits)) return false;
  }
  return true;
}

[[gnu::noinline]] void run_in_chunks(const Instruction& instruction, const Memories& memories, uint64_t total) {
  const Operand& dst = instruction.outputs[0];
  const auto inputs = instruction.inputs;
  Calculator calculator(instruction, memories.rules);
  std::array<Chunk, kMaxSources> scalars;
  Sources sources{};
  for (uint64_t done = 0; done < total; done += kChunkLanes) {
    const uint64_t count = std::min(kChunkLanes, total - done);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].space != Space::kImmediate) {
        sources[i] = locate(inputs[i], memories) + done * inputs[i].lane_bits / 8;
      } else if (done == 0) {
        numeric::fill(size_bytes(inputs[i].type), scalars[i].bytes, inputs[i].address, count);
        sources[i] = scalars[i].bytes;
      }
    }
    calculator.compute(locate(dst, memories) + done * dst.lane_bits / 8, sources, done, count);
  }
}

// Whether each repeat is an unbroken array of whole bytes.
bool has_dense_repeats(const Operand& operand) {
  const isa::Lanes& lanes = operand.lanes;
  return !lanes.has_holes && operand.blocks_touch() && (lanes.per_repeat | lanes.in_last) * operand.lane_bits % 8 == 0;
}

[[gnu::noinline]] void run_by_repeats(const Instruction& instruction, const Memories& memories,
                                      std::optional<Operation> step) {
  const Operand& dst = instruction.outputs[0];
  const auto inputs = instruction.inputs;
  if (dst.lanes.per_repeat > kChunkLanes) throw std::logic_error("a repeat has too many lanes");
  Calculator calculator(instruction, memories.rules);
  std::array<Chunk, kMaxSources> staged;
  Sources sources{};
  uint32_t unstaged = 0;  // a bit for each source that is read where it lies
  for (size_t i = 0; i < inputs.size(); ++i) {
    sources[i] = staged[i].bytes;
    if (inputs[i].space == Space::kImmediate) {
      if (!step) numeric::fill(size_bytes(inputs[i].type), staged[i].bytes, inputs[i].address, dst.lanes.per_repeat);
    } else if (memories.fast_path && has_dense_repeats(inputs[i])) {
      unstaged |= 1U << i;
    } else if (dst.lanes.has_holes || inputs[i].lane_bits < 8) {
      std::memset(staged[i].bytes, 0, size_bytes(DataType::kUint64, dst.lanes.per_repeat));
    }
  }

  Chunk result;
  const bool may_write_at_once = memories.fast_path && has_dense_repeats(dst);
  for (uint64_t repeat = 0; repeat < dst.lanes.repeats; ++repeat) {
    const auto start_of = [&](const Operand& operand) {
      return locate(operand, memories) + repeat * operand.repeat_stride_bytes;
    };
    for (size_t i = 0; i < inputs.size(); ++i) {
      if ((unstaged >> i & 1) != 0) {
        sources[i] = start_of(inputs[i]);
      } else if (inputs[i].space != Space::kImmediate) {
        read_repeat(inputs[i], memories, repeat, staged[i].bytes);
      }
    }
    const uint64_t count = dst.lanes.span(repeat);
    const bool writes_at_once = may_write_at_once && can_write_at_once(instruction, repeat, count, unstaged);
    uint8_t* into = writes_at_once ? start_of(dst) : result.bytes;
    if (step) {
      take_step(*step, instruction, into, sources[0], sources[inputs.size() - 1], count);
    } else {
      calculator.compute(into, sources, repeat * instruction.mode, count);
    }
    if (!writes_at_once) write_repeat(dst, memories, repeat, result.bytes);
  }
}

}  // namespace

void execute_lanewise(const Instruction& instruction, const Memories& memories) {
  if (!memories.fast_path) return run_by_repeats(instruction, memories, std::nullopt);
  const std::optional<Operation> step = only_step(instruction, memories.rules);
  const uint64_t lanes = instruction.dense_lanes != 0 ? instruction.dense_lanes : isa::find_dense_lanes(instruction);
  if (lanes == 0 || instruction.opcode == Opcode::kIndex || !can_write_at_once(instruction, 0, lanes, UINT32_MAX))
    return run_by_repeats(instruction, memories, step);
  if (!step) return run_in_chunks(instruction, memories, lanes);
  const Operand& last = instruction.inputs.back();
  take_step(*step, instruction, locate(instruction.outputs[0], memories), locate(instruction.inputs[0], memories),
            last.space == Space::kImmediate ? nullptr : locate(last, memories), lanes);
}

}  // namespace belay::exec
