// Has CMake configure an operator's project in a scratch folder, among the stand-ins of share/belay/configure.
#pragma once

#include <set>

#include "project/cmake/trace.h"

namespace belay::project::cmake {

struct Configuration {
  fs::path scratch;
  fs::path binaries;  // below that, where the scripts have written
  fs::path top;       // the repository that builds the operator, or its own root
  std::vector<Call> calls;
  bool is_library = false;
  std::vector<fs::path> operators;  // in a library: this one's folder, and then those that it depends on
  fs::path third_party;
  std::vector<std::string> compute_units;
  std::set<std::string> unknown_commands;  // in lower case; they did nothing
  std::vector<Assumption> assumptions;
  std::vector<std::string> files;  // that were read or looked for outside the calls

  // What a project around the operator did, before it turned out not to build it.
  std::vector<Call> unrelated_calls;
  std::vector<std::string> unrelated_files;
};

std::vector<fs::path> folders_with_scripts(const ProjectFolders& folders);

// It goes on after errors as far as it can, and each of them is an assumption.
Result<Configuration> configure(const ProjectFolders& folders, const BuildChoices& choices, const fs::path& scratch);

}  // namespace belay::project::cmake
