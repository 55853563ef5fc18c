// The commands with which clangd and other editors read the sources in a folder.
#pragma once

#include <vector>

#include "project/project.h"
#include "report/json.h"

namespace belay::scaffold {

struct CompileCommands {
  report::Json entries = report::Json::array();
  std::vector<Error> failures;  // of the projects that are left out
};

// A kernel needs a header with its tiling struct and its dtypes, which goes into DIR/.cache/belay. The entries that
// `earlier_file` has for other sources are kept.
Result<CompileCommands> compile_commands(const fs::path& folder, const project::Choices& choices,
                                         const fs::path& earlier_file);

}  // namespace belay::scaffold
