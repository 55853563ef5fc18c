// Compiles shared libraries, and keeps them by the content of everything that went into them.
//
// A file named for the recipe lists the files that its last compilation read, and each library is named for the recipe
// and those files' contents. Before each compilation the cache is trimmed to $BELAY_CACHE_MIB.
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

// The library stays for as long as this process lives. The error is the compiler's own text.
Result<fs::path> build_library(const Recipe& recipe);

// A file for a recipe's sources, named for its text.
Result<fs::path> cached_source(const std::string& text);

// What `derive` makes of a cached library, kept beside it under `topic`.
Result<std::string> cached_beside(const fs::path& library, std::string_view topic,
                                  const std::function<Result<std::string>()>& derive);

// The prerequisites in a dependency file that a compiler wrote for make.
std::vector<std::string> parse_dependencies(std::string_view rule);

}  // namespace belay::toolchain
