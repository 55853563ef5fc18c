// The three libraries that a project is built into.
#pragma once

#include "arch/soc.h"
#include "project/project.h"
#include "toolchain/kernel_unit.h"

namespace belay::toolchain {

// With its setters and its signed arithmetic checked.
Result<fs::path> build_host_library(const project::Project& project, bool for_debugger = false,
                                    bool is_covered = false);

// The source that has DEVICE_IMPL_OP_OPTILING for this operator, or null.
const project::SourceFile* find_device_tiling_source(const project::Project& project, const std::string& op_type);

// As CANN builds a sunk tiling function: C++11, with DEVICE_OP_TILING_LIB defined, and without any OpDef.
Result<fs::path> build_device_tiling_library(const project::Project& project, const project::SourceFile& source);

Result<fs::path> build_kernel_library(const project::Project& project, const project::KernelChoice& kernel,
                                      const KernelVariant& variant, const arch::Soc& soc, bool cube_side);

}  // namespace belay::toolchain
