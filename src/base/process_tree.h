// Ends a process together with all that it has started. A signal handler may call this.
//
// A process group of its own for each compiler would be simpler. But then Ctrl-Z, and a SIGKILL for Belay's group,
// would miss the compiler.
#pragma once

#include <sys/types.h>

namespace belay {

// Returns when they have ended, and reaps none. If `root` is this process, only those below it end.
void end_process_tree(pid_t root);

}  // namespace belay
