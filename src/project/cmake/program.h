// Running CMake on a project that Belay writes, and reading its errors.
#pragma once

#include "project/build_settings.h"

namespace belay::project::cmake {

// In the paths of the scripts that stand in for CANN's, below the installation.
constexpr std::string_view kStandIns = "share/belay/configure";

// The one that pip has put beside the Python package, else `cmake`.
std::string cmake_program();

// One argument that holds any text as it is.
std::string literal(std::string_view text);

// A signal from outside is an error, so that half an answer is never kept.
Result<process::Finished> run(const Command& arguments);

// Writes `script` as the project in `folder`, and configures it into the build folder below that.
Result<process::Finished> run_project(const fs::path& folder, const std::string& script, const Command& arguments = {});

// Each is at the innermost line of the project's own.
std::vector<Assumption> errors_in(std::string_view output);

}  // namespace belay::project::cmake
