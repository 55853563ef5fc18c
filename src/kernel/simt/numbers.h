// Single values as threads compute with them.
#pragma once

#include "belay/abi/kernel/threads.h"

namespace belay::kernel::simt {

// What the atomic would leave in place of `old`.
uint64_t combine(Atomic operation, DataType type, uint64_t old, uint64_t operand, uint64_t expected = 0);

}  // namespace belay::kernel::simt
