// The shell command for a case that no one typed.
#pragma once

#include <string>

#include "cases/request.h"

namespace belay::cases {

// Arrays that lie only in memory are written to the cache if `keeps_arrays`, up to 16 MiB. Otherwise random values
// stand in for such inputs, and such expected values are left out.
std::string command_line_of(const Request& request, std::string_view verb, bool keeps_arrays = false);

}  // namespace belay::cases
