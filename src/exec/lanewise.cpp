// Operations in which lane i of the result depends on lane i of each source alone.
#include <algorithm>
#include <array>
#include <cstring>

#include "exec/operands.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

using numeric::Operation;
using numeric::Rounding;

constexpr size_t kMaxSources = 3;
constexpr size_t kChunkLanes = 512;  // a few arrays of this many fit the first-level cache

struct alignas(64) Chunk {
  uint8_t bytes[kChunkLanes * sizeof(uint64_t)];
};

using Sources = std::array<const uint8_t*, kMaxSources>;

Rounding rounding_of(isa::CastMode mode) {
  switch (mode) {
    case isa::CastMode::kFloor: return Rounding::kDown;
    case isa::CastMode::kCeil: return Rounding::kUp;
    case isa::CastMode::kRound: return Rounding::kNearestAway;
    case isa::CastMode::kTrunc: return Rounding::kTowardZero;
    case isa::CastMode::kOdd: return Rounding::kOdd;
    default: return Rounding::kNearestEven;
  }
}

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

// The chip reads a whole repeat before it writes any of it. One pass over everything gives the same only if each
// source is apart from the destination or is exactly it.
bool can_run_in_one_pass(const Instruction& instruction) {
  const Operand& dst = instruction.outputs[0];
  if (!dst.is_dense() || instruction.opcode == Opcode::kIndex) return false;
  const uint64_t lanes = dst.lanes.total_span();
  return std::ranges::all_of(instruction.inputs, [&](const Operand& src) {
    if (src.space == Space::kImmediate) return true;
    const bool apart = src.space != dst.space || src.address + lanes * src.lane_bits / 8 <= dst.address ||
                       dst.address + lanes * dst.lane_bits / 8 <= src.address;
    return src.is_dense() && (apart || (src.address == dst.address && src.lane_bits == dst.lane_bits));
  });
}

}  // namespace

void execute_lanewise(const Instruction& instruction, const Memories& memories) {
  const Operand& dst = instruction.outputs[0];
  const auto inputs = instruction.inputs;
  const bool one_pass = can_run_in_one_pass(instruction);
  const uint64_t step_lanes = one_pass ? std::min(kChunkLanes, dst.lanes.total_span()) : dst.lanes.per_repeat;

  Calculator calculator(instruction);
  std::array<Chunk, kMaxSources> staged;
  Sources sources{};
  for (size_t i = 0; i < inputs.size(); ++i) {
    sources[i] = staged[i].bytes;
    if (inputs[i].space == Space::kImmediate) {
      numeric::fill(size_bytes(inputs[i].type), staged[i].bytes, inputs[i].address, step_lanes);
    } else if (dst.lanes.has_holes || inputs[i].lane_bits < 8) {
      std::memset(staged[i].bytes, 0, size_bytes(DataType::kUint64, dst.lanes.per_repeat));
    }
  }

  if (one_pass) {
    for (uint64_t done = 0, total = dst.lanes.total_span(); done < total; done += step_lanes) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i].space != Space::kImmediate)
          sources[i] = locate(inputs[i], memories) + done * inputs[i].lane_bits / 8;
      }
      calculator.compute(locate(dst, memories) + done * dst.lane_bits / 8, sources, done,
                         std::min(step_lanes, total - done));
    }
    return;
  }

  Chunk result;
  for (uint64_t repeat = 0; repeat < dst.lanes.repeats; ++repeat) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].space != Space::kImmediate) read_repeat(inputs[i], memories, repeat, staged[i].bytes);
    }
    calculator.compute(result.bytes, sources, repeat * instruction.mode, dst.lanes.span(repeat));
    write_repeat(dst, memories, repeat, result.bytes);
  }
}

}  // namespace belay::exec
