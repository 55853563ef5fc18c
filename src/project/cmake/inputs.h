// What a configuration has read or looked for, so that the cache notices a change and another machine can repeat it.
#pragma once

#include "project/cmake/configure.h"

namespace belay::project::cmake {

// Fills `observed` and `inputs`. It empties `compute_units` if no script asks for them.
void add_inputs(const Configuration& configuration, const fs::path& root, BuildSettings& settings);

}  // namespace belay::project::cmake
