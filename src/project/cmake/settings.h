// What a configuration says of one operator.
#pragma once

#include "project/cmake/configure.h"

namespace belay::project::cmake {

// All but `inputs` and `observed`. Nothing in them names the scratch folder.
Result<BuildSettings> settings_of(const Configuration& configuration, const ProjectFolders& folders);

}  // namespace belay::project::cmake
