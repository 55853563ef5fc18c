// Compiles shared libraries, and keeps them by the content of everything that went into them.
//
// An entry is a folder named for the recipe. In it, `inputs` lists the files that the last compilation read, and each
// library is named for those files' contents. Files arrive by rename, so concurrent runs need no lock.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/file.h"
#include "toolchain/process.h"

namespace belay::toolchain {

struct Recipe {
  Command flags;
  Command link_flags;
  std::vector<fs::path> sources;
  std::string generated_source;  // compiled too, unless empty
  // Files that exist and could be included. A new one may hide a header that an earlier compilation found elsewhere.
  std::vector<fs::path> visible_files;
};

// The error is the compiler's own text.
Result<fs::path> build_library(const Recipe& recipe);

// What `derive` makes of a cached library, kept beside it under `topic`.
Result<std::string> cached_beside(const fs::path& library, std::string_view topic,
                                  const std::function<Result<std::string>()>& derive);

// The prerequisites in a dependency file that a compiler wrote for make.
std::vector<std::string> parse_dependencies(std::string_view rule);

}  // namespace belay::toolchain
