// What a project's CMakeLists say of its sources, its include folders and its macros.
//
// In the open repositories an operator adds its files to targets that the repository's own CMakeLists defines, and
// shares sources and headers with its neighbours. Commands under a condition are left out.
#pragma once

#include <string>
#include <vector>

#include "arch/soc.h"
#include "base/file.h"
#include "toolchain/process.h"

namespace belay::toolchain {

struct BuildSettings {
  struct KernelFlags {
    std::string op_type;                     // empty for all
    std::vector<std::string> compute_units;  // likewise
    Command flags;
  };

  std::vector<fs::path> host_sources;  // empty unless they are listed
  Command host_flags;                  // each a whole -I or -D
  std::vector<KernelFlags> kernel_flags;
  std::vector<fs::path> scripts;  // where all this was looked for

  Command kernel_flags_for(const std::string& op_type, const arch::Soc& soc) const;
};

// `directories` are the project's root, and then the others that may have a CMakeLists.txt.
BuildSettings read_build_settings(const std::vector<fs::path>& directories);

}  // namespace belay::toolchain
