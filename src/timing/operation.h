// From an instruction to what matters for its time.
#pragma once

#include "isa/instruction.h"
#include "timing/trace.h"

namespace belay::timing {

// Neither takes a scalar access.
Operation operation_of(const isa::Instruction& instruction, const arch::Core& core);

// Equal for two instructions that have the same operation, and far cheaper.
uint64_t fingerprint(const isa::Instruction& instruction);

// Null unless the instruction is a transfer.
inline const isa::Operand* global_side(const isa::Instruction& instruction) {
  if (instruction.outputs.empty() || instruction.inputs.empty()) return nullptr;
  if (instruction.outputs[0].space == isa::Space::kGlobal) return instruction.outputs.data();
  return instruction.inputs[0].space == isa::Space::kGlobal ? instruction.inputs.data() : nullptr;
}

constexpr uint64_t mixed_into(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}

inline uint64_t fingerprint(const char* api, SourceLocation where) {
  const uint64_t file = mixed_into(0, reinterpret_cast<uint64_t>(where.file));
  return mixed_into(mixed_into(file, reinterpret_cast<uint64_t>(api)), where.line);
}

}  // namespace belay::timing
