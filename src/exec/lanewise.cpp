// Operations in which lane i of the result depends on lane i of each source alone.
#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "exec/operands.h"
#include "numeric/numeric.h"
#include "numeric/rounding.h"

namespace belay::exec {
namespace {

using numeric::Operation;
using numeric::Rounding;
using numeric::rounding_of;

constexpr size_t kMaxSources = 3;
constexpr size_t kChunkLanes = 512;  // a few arrays of this many fit the first-level cache

struct alignas(64) Chunk {
  uint8_t bytes[kChunkLanes * sizeof(uint64_t)];
};

using Sources = std::array<const uint8_t*, kMaxSources>;

// Computes packed lanes. Floating types work in float32, which rounds +, -, *, / and sqrt of halves correctly.
class Calculator {
 public:
  explicit Calculator(const Instruction& instruction)
      : instruction_(instruction),
        arithmetic_(*isa::row_of(instruction.opcode).arithmetic),
        result_type_(instruction.outputs[0].type),
        work_type_(is_floating(result_type_) || is_floating(instruction.inputs[0].type) ? DataType::kFloat32
                                                                                        : instruction.inputs[0].type) {}

  void compute(uint8_t* dst, const Sources& sources, uint64_t first_lane, size_t count) {
    using Kind = isa::Arithmetic::Kind;
    switch (arithmetic_.kind) {
      case Kind::kMove: std::memmove(dst, sources[0], size_bytes(result_type_, count)); return;
      case Kind::kSelect:
        return numeric::select(size_bytes(result_type_), dst, sources[0], sources[1], sources[2], count);
      case Kind::kCompare:
        return numeric::compare(static_cast<isa::Comparison>(instruction_.mode), work_type_, dst,
                                widened(sources, 0, count), widened(sources, 1, count), count);
      case Kind::kIndex: return count_up(dst, sources[0], first_lane, count);
      case Kind::kCast:
        if (instruction_.inputs.size() == 1) return cast(dst, sources[0], count);
        [[fallthrough]];
      case Kind::kSteps:
      case Kind::kFunction: return evaluate(dst, sources, count);
    }
  }

 private:
  const uint8_t* widened(const Sources& sources, size_t index, size_t count) {
    const DataType type = instruction_.inputs[index].type;
    if (type == work_type_) return sources[index];
    numeric::convert(work_type_, wide_[index].bytes, type, sources[index], count);
    return wide_[index].bytes;
  }

  void evaluate(uint8_t* dst, const Sources& sources, size_t count) {
    const size_t source_count = instruction_.inputs.size();
    const bool in_one_step = result_type_ == work_type_ && source_count < kMaxSources;
    uint8_t* result = in_one_step ? dst : wide_[0].bytes;
    const uint8_t* first = widened(sources, 0, count);
    const uint8_t* second = source_count > 1 ? widened(sources, 1, count) : first;
    if (const std::optional<Operation> step = arithmetic_.first) {
      const bool rounds = step == Operation::kShiftRight && instruction_.mode != 0;
      numeric::apply(rounds ? Operation::kShiftRightRounded : *step, work_type_, result, first, second, count);
    } else {
      numeric::apply(arithmetic_.function, work_type_, result, first, second, count);
    }
    if (arithmetic_.second) {
      const uint8_t* partial = std::exchange(result, result_type_ == work_type_ ? dst : result);
      numeric::apply(*arithmetic_.second, work_type_, result, partial, widened(sources, 2, count), count);
    }
    if (arithmetic_.relu) numeric::apply(Operation::kRelu, work_type_, result, result, result, count);
    if (result != dst)
      numeric::convert(result_type_, dst, work_type_, result, count, rounding_of(arithmetic_.rounding));
  }

  void cast(uint8_t* dst, const uint8_t* src, size_t count) const {
    const DataType from = instruction_.inputs[0].type;
    const Rounding rounding = rounding_of(static_cast<isa::CastMode>(instruction_.mode));
    if (from != result_type_) return numeric::convert(result_type_, dst, from, src, count, rounding);
    numeric::round_to_whole(reinterpret_cast<float*>(dst), reinterpret_cast<const float*>(src), count, rounding);
  }

  void count_up(uint8_t* dst, const uint8_t* start, uint64_t first_lane, size_t count) const {
    const long double first = load_value(result_type_, start, 0) + static_cast<long double>(first_lane);
    for (size_t lane = 0; lane < count; ++lane)
      store_value(result_type_, dst, lane, first + static_cast<long double>(lane));
  }

  const Instruction& instruction_;
  const isa::Arithmetic& arithmetic_;
  DataType result_type_;
  DataType work_type_;
  std::array<Chunk, kMaxSources> wide_;
};

// The operation, if one loop of src/numeric computes the instruction with no copy of any source.
inline std::optional<Operation> only_step(const Instruction& instruction) {
  const isa::Arithmetic& arithmetic = *isa::row_of(instruction.opcode).arithmetic;
  const Operand& first = instruction.inputs[0];
  const bool is_one_step = arithmetic.kind == isa::Arithmetic::Kind::kSteps && !arithmetic.second && !arithmetic.relu &&
                           instruction.mode == 0 && first.space != Space::kImmediate &&
                           first.type == instruction.outputs[0].type &&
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
  Calculator calculator(instruction);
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
  Calculator calculator(instruction);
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
  const std::optional<Operation> step = only_step(instruction);
  const uint64_t lanes = instruction.dense_lanes != 0 ? instruction.dense_lanes : isa::find_dense_lanes(instruction);
  if (lanes == 0 || instruction.opcode == Opcode::kIndex || !can_write_at_once(instruction, 0, lanes, UINT32_MAX))
    return run_by_repeats(instruction, memories, step);
  if (!step) return run_in_chunks(instruction, memories, lanes);
  const Operand& last = instruction.inputs.back();
  take_step(*step, instruction, locate(instruction.outputs[0], memories), locate(instruction.inputs[0], memories),
            last.space == Space::kImmediate ? nullptr : locate(last, memories), lanes);
}

}  // namespace belay::exec
