// The operators of a library, and which of them one depends on.
#pragma once

#include "project/cmake/trace.h"

namespace belay::project::cmake {

// Whether the operator's scripts hand their sources to a library's own commands.
bool is_in_library(const std::vector<Call>& calls, const fs::path& root);

// The folders of those that any of `known` names, and the `common` beside each.
std::vector<fs::path> dependencies_of(const std::vector<fs::path>& known, const std::vector<Call>& calls,
                                      const fs::path& top);

// As ASCEND_COMPILE_OPS has them.
std::string list_of_names(const std::vector<fs::path>& operators);

}  // namespace belay::project::cmake
