// Looks for a smaller shape with the same failure.
#pragma once

#include "search/sweep/laboratory.h"

namespace belay::search {

// Lowers one dimension after another until none will go lower. What it tries is left in the laboratory's runs.
//
// A fault usually needs a size past some threshold, a certain remainder, or both. So it bisects among values with the
// same remainder, then among all, and then tries the neighbours below. A small value is exact: every lower one is
// tried.
void shrink(Laboratory& laboratory, const std::vector<Dimension>& dimensions, const Finding& failure, Site site);

}  // namespace belay::search
