// Runs a kernel whose calls are those of this folder, and what such a kernel says of itself.
#pragma once

#include "kernel/declarations.h"
#include "machine/launch.h"

namespace belay::kernel {

// An error is Belay's own failure.
Result<machine::LaunchTotals> run(const machine::Launch& launch);

// What the kernel libraries that this thread has loaded since the last call said of themselves.
// Those that come later are added to `next`.
Declarations exchange_declarations(Declarations next);

}  // namespace belay::kernel
