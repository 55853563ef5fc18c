// CANN's compiler is Clang, which accepts some code that g++ refuses. Clang gets a try at such code.
#pragma once

#include <optional>

#include "toolchain/compiler.h"

namespace belay::toolchain {

// The Clang to try after `compiler` has given these errors. If it is worth a try and not installed, `errors` gets a
// note.
std::optional<Command> clang_to_try(const Command& compiler, std::string& errors);

// Where both refuse a source, the one that understands more of it has the errors that its author wants to see.
std::string fewer_errors(std::string of_gcc, std::string of_clang);

}  // namespace belay::toolchain
