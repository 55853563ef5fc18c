// The shell command for a case that no one typed.
#pragma once

#include <string>

#include "engine/request.h"

namespace belay::runner {

// `verb` is "run", "profile" or "tile".
std::string command_line_of(const Request& request, std::string_view verb);

}  // namespace belay::runner
