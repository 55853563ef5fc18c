// What `belay c++` does: the system compiler's work, with each source that has kernels or launches rewritten first.
#pragma once

#include <functional>
#include <string_view>

#include "toolchain/program/compiler_arguments.h"

namespace belay::toolchain {

using MessageSink = std::function<void(std::string_view)>;

// False if the compiler has refused the code. What it says of rewritten sources goes to `on_messages`; for the rest it
// has this process's own streams.
Result<bool> build_program(CompilerArguments arguments, const MessageSink& on_messages);

}  // namespace belay::toolchain
