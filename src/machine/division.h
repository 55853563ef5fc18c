// The chip's scalar unit goes on after a division by zero, with a result that no page gives. Kernels rely on that where
// they do not use the result. An x86 processor traps instead.
#pragma once

#include <csignal>

#include "machine/core.h"

namespace belay::machine {

// For a signal handler. True if the signal was such a trap in a kernel, and `context` now lies after the instruction.
bool step_over_division(Core& core, const siginfo_t& info, void* context);

}  // namespace belay::machine
