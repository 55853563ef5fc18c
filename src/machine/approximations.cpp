#include "machine/approximations.h"

#include <cstring>

#include "exec/operands.h"
#include "machine/turn.h"

namespace belay::machine {
namespace {

using isa::Accuracy;

// The bit of a result that is as large as the chip's error may be. CANN's samples hold a formula to 1e-4.
int doubtful_bit(Accuracy accuracy, DataType type) {
  if (type == DataType::kFloat32) return accuracy == Accuracy::kCoarse ? 14 : accuracy == Accuracy::kFormula ? 8 : 0;
  return accuracy == Accuracy::kCoarse && type == DataType::kFloat16 ? 1 : 0;
}

}  // namespace

// Flips that bit. A value whose last bits are all 0 is likely exact, as a sum of small integers is, and stays. So do
// zeros, infinities and NaN.
void Approximations::disturb(std::span<uint8_t> lanes, DataType type, Accuracy accuracy) {
  const uint64_t lane_bytes = size_bytes(type);
  if (!is_floating(type) || lane_bytes > sizeof(uint32_t)) return;
  const uint32_t last_bits = type == DataType::kFloat32 ? 0x3F : 0x7;
  for (size_t at = 0; at + lane_bytes <= lanes.size(); at += lane_bytes) {
    uint32_t bits = 0;
    std::memcpy(&bits, &lanes[at], lane_bytes);
    if ((bits & last_bits) != 0) bits ^= 1U << doubtful_bit(accuracy, type);
    std::memcpy(&lanes[at], &bits, lane_bytes);
  }
}

Approximations::Approximations(const Launch& launch, Turn& turn) : launch_(launch), turn_(turn) {
  if (launch.on_approximation || launch.varies_approximation) watched_ = isa::inexact_opcodes(launch.soc->arch());
  if (!launch.on_special_value && !launch.mends_special_values) return;
  special_values.emplace(launch, turn);
  watched_.fill(true);
}

void Approximations::execute(const isa::Instruction& instruction, exec::Memories& memories) {
  const Accuracy accuracy = isa::accuracy_of(instruction, memories.rules.arch());
  const bool is_varied = accuracy != Accuracy::kExact && meet(accuracy, instruction.api, instruction.where);
  memories.rules.makes_estimates_exact = is_varied;
  if (special_values) special_values->read_sources(instruction, memories);
  exec::execute(instruction, memories);
  if (special_values) special_values->judge_results(instruction, memories);
  memories.rules.makes_estimates_exact = false;
  if (!is_varied || accuracy == Accuracy::kEstimate) return;
  for (const isa::Operand& dst : instruction.outputs) {
    if (!is_floating(dst.type)) continue;
    std::vector<uint8_t> lanes = exec::read_all(dst, memories);
    disturb(lanes, dst.type, accuracy);
    exec::write_all(dst, memories, lanes.data());
  }
}

bool Approximations::meet(Accuracy accuracy, const char* api, SourceLocation where) {
  for (const Line& line : lines_) {
    if (line.where.line == where.line && line.where.file == where.file && line.accuracy == accuracy)
      return line.is_varied;
  }
  if (launch_.on_approximation) turn_.defer([=, this] { launch_.on_approximation(accuracy, api, where); });
  lines_.push_back({where, accuracy, launch_.varies_approximation && launch_.varies_approximation(accuracy, where)});
  return lines_.back().is_varied;
}

}  // namespace belay::machine
