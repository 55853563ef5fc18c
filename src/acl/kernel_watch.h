// Turns a kernel's crash or hang into a finding that ends the program.
#pragma once

#include "acl/kernel_run.h"
#include "machine/launch.h"

namespace belay::acl {

// Faults of threads that are no cores stay the program's own.
void watch_kernel(Runtime& runtime, const KernelRun& run, machine::Launch& launch);

}  // namespace belay::acl
