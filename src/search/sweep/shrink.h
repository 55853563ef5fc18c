// Looks for a smaller shape with the same failure, and for simpler values.
#pragma once

#include "search/sweep/laboratory.h"

namespace belay::search {

// Lowers one dimension after another until none will go lower. What it tries is left in the laboratory's runs.
//
// A fault usually needs a size past some threshold, a certain remainder, or both. So it bisects among values with the
// same remainder, then among all, and then tries the neighbours below. A small value is exact: every lower one is
// tried.
void shrink(Laboratory& laboratory, const std::vector<Dimension>& dimensions, Failure& failure);

// Makes as many inputs plain as still fail, and then lowers the size of the others' values.
void shrink_values(Laboratory& laboratory, const Space& space, Failure& failure);

// Such as "x=[11.09]", or "x=large:300" for an input with more elements.
std::string values_text(const Request& request, const Manner& manner);

}  // namespace belay::search
