// Joins the two builds of one source into one object file.
#pragma once

#include <set>
#include <string>

#include "base/file.h"
#include "process/process.h"

namespace belay::toolchain {

using process::append, process::Command;

// The cube side's definitions are renamed, so that its functions never stand in for the vector side's or the host's.
// So are its calls of `device_functions`, which other sources define. Its global variables become the vector side's.
Status join_sides(const Command& compiler, const fs::path& vector_object, const fs::path& cube_object,
                  const std::set<std::string>& device_functions, const fs::path& joined);

}  // namespace belay::toolchain
