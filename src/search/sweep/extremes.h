// Tries shapes that have passed with large and tiny values, with infinities and with NaN.
#pragma once

#include <vector>

#include "search/sweep/laboratory.h"

namespace belay::search {

// The failures that the ordinary runs lack, each once for each kind of value. They have no commands yet.
std::vector<Failure> try_extremes(Laboratory& laboratory, const Space& space, size_t variant);

// Such a failure as a warning. It stands on the line that makes the first infinity or NaN, if there is one.
Finding as_warning(const Finding& finding, const Manner& manner);

}  // namespace belay::search
