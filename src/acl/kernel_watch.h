// Turns a kernel's crash or hang into a finding that ends the program, for the length of one launch.
#pragma once

#include <pthread.h>

#include "acl/kernel_run.h"

namespace belay::acl {

// Faults of threads that are no cores stay the program's own.
class KernelWatch {
 public:
  KernelWatch(Runtime& runtime, const KernelRun& run);
  KernelWatch(const KernelWatch&) = delete;
  ~KernelWatch();

  // Processor time, unlike the clock's, stands still at a debugger's breakpoint.
  void check_time(double processor_seconds, pthread_t with_turn) const;

  Runtime& runtime;
  const KernelRun& run;
};

}  // namespace belay::acl
