// A scratch folder that looks like a library's checkout after a build.
#pragma once

#include "project/project.h"

namespace belay::suite {

// The operator's folder is a copy, which tests may write into. The rest are links. Gives the build folder.
Result<fs::path> mirror_library(const project::Project& project, const fs::path& scratch);

}  // namespace belay::suite
