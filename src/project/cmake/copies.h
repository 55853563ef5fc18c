// Which files a library's build copies next to the kernels before it compiles them.
#pragma once

#include "project/cmake/configure.h"

namespace belay::project::cmake {

// From its commands that copy or install into a folder named ascendc.
std::vector<StagedPath> staged_by(const Configuration& configuration);

}  // namespace belay::project::cmake
