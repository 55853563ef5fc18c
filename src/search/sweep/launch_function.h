// A Python function that gives a case's tensors and attributes from its dimensions.
#pragma once

#include <optional>

#include "search/sweep/sweep.h"

namespace belay::search {

// Replaces those of `request`. `arguments` is the text of the function's call. False if it has no case for them.
Result<bool> apply_launch_function(const cases::Expected& function, const std::string& arguments, Request& request);

}  // namespace belay::search
