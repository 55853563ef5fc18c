// The parts that every build of an author's code begins with.
#pragma once

#include "project/project.h"
#include "toolchain/objects.h"

namespace belay::toolchain {

// A debugger must find the sources from wherever it runs.
std::string spelt(const project::Project& project, const fs::path& path, bool for_debugger);

// `own_flags` are Belay's. `first_directory` is where "x.h" is looked for first.
Recipe recipe_for(const project::Project& project, const fs::path& first_directory, const Command& authors_flags,
                  const Command& own_flags, bool for_debugger);

// Belay's flags for host code, which CANN builds with plain GCC.
Command host_language_flags();

// The headers that the host sources of a library begin with, since CANN's own would bring them all in.
std::string library_prelude();

// The groups become parts of the recipe. They name no file of the operator, so their objects serve every other one.
void add_shared_sources(const std::vector<project::SourceGroup>& groups, const Command& own_flags, Recipe& recipe);

// `what` is such as "the kernel". The error adds what Belay knows of the likely cause.
Result<fs::path> build(const Recipe& recipe, std::string_view what, const project::Project& project,
                       const std::vector<project::Assumption>& assumptions, const std::optional<Recipe>& next = {});

}  // namespace belay::toolchain
