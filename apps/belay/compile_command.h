// `belay c++`.
#pragma once

#include "toolchain/installation.h"

namespace belay::app {

// Returns the exit status.
int compile(const toolchain::Command& arguments);

}  // namespace belay::app
