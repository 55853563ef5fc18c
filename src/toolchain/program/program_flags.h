// The flags that `belay c++` gives the system compiler.
#pragma once

#include "belay/abi/program/program.h"
#include "toolchain/program/compiler_arguments.h"

namespace belay::toolchain {

using program::Side;

// Whether a flag begins with `start`.
bool has_option(const Command& flags, std::string_view start);

Command compiler_command(const CompilerArguments& arguments);

// The host does not see the device's macros. CANN's CPU debugging mode is the exception: it has only one compiler.
Command preprocessor_flags(const CompilerArguments& arguments, Side side);

// The compiler would name the rule and its file after a scratch file.
Command dependency_flags(const CompilerArguments& arguments, const std::string& product);

}  // namespace belay::toolchain
