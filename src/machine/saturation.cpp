#include "machine/saturation.h"

#include <cstring>

#include "exec/operands.h"

namespace belay::machine {
namespace {

using isa::Opcode;

// What only moves or picks lanes passes on any bits.
bool computes(const isa::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (isa::is_reduction(opcode)) return instruction.reduction == isa::Reduction::kSum;
  using enum isa::Arithmetic::Kind;
  const auto& arithmetic = isa::row_of(opcode).arithmetic;
  if (!arithmetic) return opcode == Opcode::kMapLanes;
  return arithmetic->kind == kSteps || arithmetic->kind == kFunction || arithmetic->kind == kCast;
}

}  // namespace

void saturate_results(const isa::Instruction& instruction, const exec::Memories& memories) {
  constexpr uint16_t kSign = 0x8000;
  if (!computes(instruction)) return;
  const isa::Operand& dst = instruction.outputs[0];
  if (dst.space != isa::Space::kUnified || (dst.type != DataType::kFloat16 && dst.type != DataType::kBfloat16)) return;
  const uint16_t infinity = dst.type == DataType::kFloat16 ? 0x7C00 : 0x7F80;
  std::vector<uint8_t> bytes = exec::read_all(dst, memories);
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint16_t)) {
    uint16_t bits = 0;
    std::memcpy(&bits, &bytes[at], sizeof(bits));
    const uint16_t size = bits & ~kSign;
    if (size >= infinity) bits = size == infinity ? bits - 1 : 0;
    std::memcpy(&bytes[at], &bits, sizeof(bits));
  }
  exec::write_all(dst, memories, bytes.data());
}

}  // namespace belay::machine
