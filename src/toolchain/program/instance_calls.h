// Which units of the core each instance of a kernel template uses. Its source cannot tell, if the template's argument
// does the work, so the relocations of its object are followed.
#pragma once

#include "base/file.h"

namespace belay::toolchain {

// Fills in `calls` of each program::Instance. The object must have a section for each function and variable.
Status mark_instance_calls(const fs::path& object);

}  // namespace belay::toolchain
