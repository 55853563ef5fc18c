// Picks, from a build's compiler options, those that decide which code is compiled.
#pragma once

#include "project/cmake/trace.h"

namespace belay::project::cmake {

// One string may hold several options. A blank inside `top`, the project's folder, parts none.
std::vector<std::string> separate_options(const std::vector<std::string>& words, const fs::path& top);

struct FlagFilter {
  fs::path top;
  std::vector<fs::path> cann_folders;  // Belay's own headers take their place

  // Its -D, -U, -I and -include, each as one word, with paths that were relative to `directory`.
  Command pick(const std::vector<std::string>& options, const fs::path& directory) const;
};

}  // namespace belay::project::cmake
