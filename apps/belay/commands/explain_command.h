// `belay explain`.
#pragma once

#include <string>

namespace belay::app {

// Lists the rules if `rule` is empty. Returns the exit status.
int explain(const std::string& rule);

}  // namespace belay::app
