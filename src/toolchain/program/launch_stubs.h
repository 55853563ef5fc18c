// The functions behind ACLRT_LAUNCH_KERNEL, which CANN's `ascendc_library` generates for each kernel.
#pragma once

#include <string>

#include "base/file.h"
#include "toolchain/program/program_source.h"

namespace belay::toolchain {

// Writes aclrtlaunch_NAME.h for each kernel that is no template, and gives the definitions of what those declare.
Result<std::string> write_launch_stubs(const ProgramSource& source, const fs::path& header_directory);

}  // namespace belay::toolchain
