// Holds an instruction to the element types in its row of the opcode table.
#pragma once

#include <optional>
#include <string>

#include "arch/soc.h"
#include "isa/instruction.h"

namespace belay::isa {

// By CastMode.
constexpr std::string_view kCastModeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                               "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};

// Why the chip has no such instruction, with what it does have; nothing if it has one.
std::optional<std::string> why_unsupported(const Instruction& instruction, arch::Arch arch);

// Whether there is no such reason. It is quick if the sources and the result have one dtype.
inline bool is_supported(const Instruction& instruction, arch::Arch arch) {
  const OpcodeRow& row = row_of(instruction.opcode);
  const DataType type = instruction.outputs[0].type;
  return (type == instruction.inputs[0].type && (row.types.same.taken[arch] & set_of(type)) != 0) ||
         !why_unsupported(instruction, arch);
}

std::optional<std::string> why_not_atomic(DataType type, arch::Arch arch);

// "from float32 to int32 with CAST_NONE; it takes ...". `modes` has a bit for each CastMode.
std::string why_no_mode(uint64_t modes, int given, DataType from, DataType to);

}  // namespace belay::isa
