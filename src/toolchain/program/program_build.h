// What `belay c++` does: the system compiler's work, with each source that has kernels or launches rewritten first.
#pragma once

#include "toolchain/program/source_build.h"

namespace belay::toolchain {

// False if the compiler has refused the code. What it says of rewritten sources goes to `listener`; for the rest it
// has this process's own streams.
Result<bool> build_program(CompilerArguments arguments, const BuildListener& listener);

}  // namespace belay::toolchain
