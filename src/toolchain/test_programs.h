// The programs that a library's operator ships as its tests.
#pragma once

#include "host/description.h"
#include "project/project.h"

namespace belay::toolchain {

// Some files of `target`, with the operator's host side and the library's harness. `project` is opened with its tests.
Result<fs::path> build_host_tests(const project::Project& project, const project::TestTarget& target,
                                  const std::vector<std::string>& sources);

// In CANN's CPU debugging mode. `library` gives the tiling structs, for a test that has no header with them.
Result<fs::path> build_kernel_tests(const project::Project& project, const project::TestTarget& target,
                                    const host::LibraryDescription& library);

// A program that calls the aclnn functions of the package at `op_api`.
Status build_example(const fs::path& source, const fs::path& op_api, const std::string& soc, const fs::path& program);

}  // namespace belay::toolchain
