// Which files a project is built from, for those who watch it or carry it to another machine.
#pragma once

#include <set>

#include "project/project.h"

namespace belay::project {

// Its sources, the files and folders that its CMake scripts have read or asked for, and whatever an #include of theirs
// may mean outside the system's and Belay's own folders, under any condition.
std::set<fs::path> files_of(const Project& project);

}  // namespace belay::project
