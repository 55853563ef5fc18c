// Holds an instruction to the element types in its row of the opcode table.
#pragma once

#include <optional>
#include <string>

#include "arch/soc.h"
#include "isa/instruction.h"

namespace belay::isa {

// Why the chip has no such instruction, with what it does have; nothing if it has one.
std::optional<std::string> why_unsupported(const Instruction& instruction, arch::Arch arch);

std::optional<std::string> why_not_atomic(DataType type, arch::Arch arch);

}  // namespace belay::isa
