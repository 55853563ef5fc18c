// A plain tiling struct has no setters that could see a value before its field cuts it. So the host side is built from
// a copy of its source, in which each assignment to such a field passes its value through Belay, on the same line.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "project/project.h"

namespace belay::project {

using Names = std::set<std::string, std::less<>>;

// The variables that hold a struct which GetTilingData or REGISTER_TILING_DEFAULT names, or that point to one.
Names plain_tiling_variables(const Project& project);

// `source` with each statement `variable->field = value;` checked; empty if it has none.
std::string with_checked_assignments(std::string_view source, const Names& variables);

}  // namespace belay::project
