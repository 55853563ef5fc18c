// Which element types each instruction takes on each architecture, as the API pages list them.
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
