// Finds where the stand-ins may have led a project astray.
#pragma once

#include "project/cmake/configure.h"

namespace belay::project::cmake {

// What stands for the output of a program that was not run. side_effects.cmake has the same word.
constexpr std::string_view kNotRun = "belay_not_run";

// The project's own fatal errors, sources that were not written, and conditions on what a program would have printed.
std::vector<Assumption> doubts_about(const Configuration& configuration);

bool is_source_path(const fs::path& path);

}  // namespace belay::project::cmake
