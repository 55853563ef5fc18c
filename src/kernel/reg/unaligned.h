// What the end of a vector function needs of the unaligned stores.
#pragma once

#include "kernel/core.h"

namespace belay::kernel::reg {

// Bytes that a store has held back never reach UB, because of `reason`.
void report_lost(Core& core, const HeldBack& held, const char* reason);

}  // namespace belay::kernel::reg
