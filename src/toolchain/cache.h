// Compiles shared libraries, and keeps them by the content of everything that went into them.
//
// A file named for the recipe lists the files that its last compilation read, and the places where it may have looked
// for one. Each library is named for the recipe and for what is there. Before each compilation the cache is trimmed to
// $BELAY_CACHE_MIB.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/file.h"
#include "process/process.h"

namespace belay::toolchain {

struct Recipe {
  Command flags;
  Command link_flags;
  std::vector<fs::path> sources;
  std::string generated_source;  // compiled too, unless empty
};

// The library stays for as long as this process lives. The error is the compiler's own text.
Result<fs::path> build_library(const Recipe& recipe);

// Whether a library that this process got from build_library is still there, and would be built the same now.
bool is_up_to_date(const fs::path& library);

Result<ScratchDirectory> scratch_in_cache();

// A file for a recipe's sources, named for its text.
Result<fs::path> cached_source(const std::string& text);

// What `derive` makes of a cached library, kept beside it under `topic`.
Result<std::string> cached_beside(const fs::path& library, std::string_view topic,
                                  const std::function<Result<std::string>()>& derive);

// The prerequisites in a dependency file that a compiler wrote for make.
std::vector<std::string> parse_dependencies(std::string_view rule);

}  // namespace belay::toolchain
