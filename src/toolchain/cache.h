// Links shared libraries, keeps them in the cache, and tells whether one is still current.
//
// During each build the cache is trimmed to $BELAY_CACHE_MIB.
#pragma once

#include "toolchain/objects.h"

namespace belay::toolchain {

// The library stays for as long as this process lives. The error is the compiler's own text. If there is anything to
// build, a spare processor meanwhile precompiles the prelude of `next`, which is likely to be asked for afterwards.
Result<fs::path> build_library(const Recipe& recipe, const std::optional<Recipe>& next = {});

// Whether a library that this process got from build_library is still there, and would be built the same now. It costs
// a stat for each of the author's files and folders. Installed headers are looked at once a second.
bool is_up_to_date(const fs::path& library);

}  // namespace belay::toolchain
