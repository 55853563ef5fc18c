// Builds a source into a library whose one function prepares a launch of one of its kernels.
#pragma once

#include <string>
#include <vector>

#include "findings/finding.h"
#include "project/direct_kernel.h"
#include "toolchain/variable_checks.h"

namespace belay::toolchain {

// The struct with a member for each of the kernel's parameters, and the function, which takes an array with a pointer
// for each parameter and then such a struct.
constexpr const char* kDirectValues = "BelayValues";
constexpr const char* kDirectCall = "belay_direct_call";

struct DirectVariant {
  std::vector<DataType> deduced;  // for the kernel's `deduced_types`. Without them the library has only the struct
  bool for_debugger = false;
  bool is_covered = false;
  UnsetVariables unset = UnsetVariables::kLoud;
};

struct DirectLibrary {
  fs::path path;
  std::vector<Finding> refusals;  // of the device compiler
};

Result<DirectLibrary> build_direct_library(const project::Project& project, const project::DirectKernel& kernel,
                                           const DirectVariant& variant);

}  // namespace belay::toolchain
