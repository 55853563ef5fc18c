// The code that a library's build would download, and where it is on this machine.
#pragma once

#include "project/cmake/configure.h"

namespace belay::project::cmake {

struct Downloads {
  Command host_flags;
  Command kernel_flags;
  std::vector<std::string> places;  // whose existence has decided all this
};

// Adds opbase's sources and staged headers to `library`, and says there what is missing. `opbase` is where the scripts
// expect it, if they do.
Downloads find_downloads(const Configuration& configuration, const fs::path& opbase, LibraryBuild& library);

}  // namespace belay::project::cmake
