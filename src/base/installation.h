// Where this copy of Belay keeps its files, and how it calls the system compiler.
#pragma once

#include "arch/soc.h"
#include "base/file.h"
#include "process/process.h"

namespace belay::toolchain {

// The folder above bin/, lib/, include/ and share/, found from the loaded libbelay.so.
const fs::path& installation_prefix();

// $BELAY_CACHE_DIR, else belay/ in the user's cache folder.
fs::path cache_directory();

// $CXX, which may carry flags or a launcher, else c++.
Command compiler();

// The one that pip has put beside the Python package, else `cmake`.
std::string cmake_program();

// What makes the system compiler as lenient as the vendor's; what finds our headers; and the two together.
Command language_flags();
Command include_flags();
Command compile_flags();

// What finds libbelay.so, when linking and when running.
Command link_flags();

// The macros that the vendor's compiler predefines for one side of a SoC.
Command architecture_flags(const arch::Soc& soc, bool cube_side);

}  // namespace belay::toolchain
