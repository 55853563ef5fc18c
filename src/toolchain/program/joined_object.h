// Joins the builds of one source into one object file.
#pragma once

#include <set>
#include <string>

#include "base/file.h"
#include "process/process.h"

namespace belay::toolchain {

using process::append, process::Command;

// The definitions of a device side get `suffix`, so that its functions never stand in for another side's. So do its
// calls of `device_functions`, which other sources define. Its global variables become the host's.
Status set_side_apart(const fs::path& object, std::string_view suffix, const std::set<std::string>& device_functions);

// The host's object comes first.
Status join_sides(const Command& compiler, const Command& objects, const fs::path& joined);

}  // namespace belay::toolchain
