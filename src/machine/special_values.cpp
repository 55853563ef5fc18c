#include "machine/special_values.h"

#include <algorithm>
#include <cmath>

#include "check/reporter.h"
#include "isa/opcodes.h"
#include "machine/turn.h"
#include "numeric/numeric.h"

namespace belay::machine {
namespace {

bool computes(const isa::Instruction& instruction) {
  using enum isa::Loop;
  const isa::Loop loop = isa::row_of(instruction.opcode).loop;
  return loop == kLanes || loop == kReduce || loop == kFunction || loop == kMmad || loop == kFixpipe;
}

bool holds_floats(const isa::Operand& operand) {
  return (operand.space == isa::Space::kUnified || isa::is_cube_memory(operand.space)) && is_floating(operand.type) &&
         operand.lane_bits == size_bits(operand.type) && operand.lane_bits >= 16;
}

std::vector<float> floats_of(DataType type, std::span<const uint8_t> bytes) {
  std::vector<float> values(bytes.size() / size_bytes(type));
  numeric::convert(DataType::kFloat32, values.data(), type, bytes.data(), values.size());
  return values;
}

// NaN is the more special, since an infinity may give one.
int rank_of(float value) { return std::isnan(value) ? 2 : std::isinf(value) ? 1 : 0; }

}  // namespace

void SpecialValues::read_sources(const isa::Instruction& instruction, const exec::Memories& memories) {
  sources_.clear();
  if (!computes(instruction)) return;
  is_lane_by_lane_ = isa::row_of(instruction.opcode).loop == isa::Loop::kLanes;
  has_special_scalar_ = std::ranges::any_of(instruction.inputs, [](const isa::Operand& src) {
    return src.space == isa::Space::kImmediate && is_floating(src.type) &&
           !std::isfinite(load_value(src.type, &src.address, 0));
  });
  for (const isa::Operand& src : instruction.inputs) {
    if (holds_floats(src)) sources_.push_back({src.type, exec::read_all(src, memories)});
  }
  // Its results may lie in global memory, so they are foreseen from its source.
  if (instruction.opcode != isa::Opcode::kFixpipe || sources_.empty() || instruction.inputs.size() != 1) return;
  Lanes sums = sources_[0];
  is_lane_by_lane_ = true;
  const DataType stored = instruction.outputs[0].type;
  if (is_floating(stored) && judge(sums.bytes, sums.type, stored, instruction.api, instruction.where))
    exec::write_all(instruction.inputs[0], memories, sums.bytes.data());
}

void SpecialValues::judge_results(const isa::Instruction& instruction, const exec::Memories& memories) {
  if (!computes(instruction) || instruction.opcode == isa::Opcode::kFixpipe) return;
  for (const isa::Operand& dst : instruction.outputs) {
    if (!holds_floats(dst)) continue;
    std::vector<uint8_t> results = exec::read_all(dst, memories);
    if (judge(results, dst.type, dst.type, instruction.api, instruction.where))
      exec::write_all(dst, memories, results.data());
  }
  is_lane_by_lane_ = true;
  has_special_scalar_ = false;
}

bool SpecialValues::judge(std::span<uint8_t> results, DataType type, DataType held_as, const char* api,
                          SourceLocation where) {
  if (!is_floating(type) || size_bits(type) < 16) return false;
  std::vector<float> values = floats_of(type, results);
  for (size_t i = 0; held_as != type && i < values.size(); ++i)
    values[i] = static_cast<float>(as_stored(held_as, values[i]));
  if (std::ranges::none_of(values, rank_of)) return false;

  std::vector<int> given(values.size());
  for (const Lanes& source : sources_) {
    if (size_bits(source.type) < 16) continue;
    const std::vector<float> own = floats_of(source.type, source.bytes);
    const bool is_aligned = is_lane_by_lane_ && own.size() == values.size();
    const int worst = own.empty() ? 0 : rank_of(std::ranges::max(own, {}, rank_of));
    for (size_t i = 0; i < given.size(); ++i) given[i] = std::max(given[i], is_aligned ? rank_of(own[i]) : worst);
  }

  bool is_mended = false;
  for (size_t i = 0; i < values.size(); ++i) {
    if (rank_of(values[i]) <= given[i]) continue;
    if (std::ranges::none_of(told_, std::bind_front(check::is_same_line, where))) {
      told_.push_back(where);
      const SpecialValue made{std::isnan(values[i]), has_special_scalar_, api, where};
      if (launch_.on_special_value) turn_.defer([made, this] { launch_.on_special_value(made); });
    }
    if (!is_mended && !(launch_.mends_special_values && launch_.mends_special_values(where))) return false;
    store_value(type, results.data(), i, values[i] < 0 ? -1 : 1);
    is_mended = true;
  }
  return is_mended;
}

}  // namespace belay::machine
