// How many threads are worth running at once.
#pragma once

#include <sched.h>

namespace belay {

// The processors that this thread may run on, which `taskset` or a container can make fewer than the machine's.
inline unsigned usable_processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace belay
