// How Belay calls the system compiler.
#pragma once

#include "arch/soc.h"
#include "process/process.h"

namespace belay::toolchain {

using process::append, process::Command;

Command concatenated(std::initializer_list<Command> parts);

// $CXX, which may carry flags or a launcher, else c++.
Command compiler();

// What makes the system compiler as lenient as the vendor's; what finds our headers; and the two together.
Command language_flags();
Command include_flags();
Command compile_flags();

// The usual linker takes almost as long over a kernel as the compiler does. $CXX makes its own choice.
Command linker_choice();

// What finds libbelay.so, when linking and when running.
Command link_flags();

}  // namespace belay::toolchain
