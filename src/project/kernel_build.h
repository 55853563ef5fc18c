// How a project's build compiles one operator's kernel for one SoC.
#pragma once

#include "arch/soc.h"
#include "project/project.h"

namespace belay::project {

struct KernelBuild {
  Command flags;       // with those of Belay's command line last
  std::string source;  // the end of the path of the kernel's file, if the build names it
  bool auto_sync = true;
  ScriptLine auto_sync_place;  // has no file if nothing sets it
  std::vector<Assumption> assumptions;
};

// If the project was configured for other SoCs, and its scripts ask which, it is configured once more for this one.
Result<KernelBuild> kernel_build(const Project& project, const std::string& op_type, const arch::Soc& soc);

}  // namespace belay::project
