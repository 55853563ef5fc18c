// One cause gives one finding. What repeats it or follows from it becomes a note there.
//
//   fold_repeats  ->  suppressions  ->  fold_consequences
//
// So a fault is accepted together with its repeats, and what follows from an accepted fault still fails the run.
#pragma once

#include <vector>

#include "findings/finding.h"

namespace belay {

// Keeps one of the findings that have the same rule, tensor and `fault`: the first error, or else the first.
void fold_repeats(std::vector<Finding>& findings);

// By `follows` and `damage`, and by `fault` for different tensors. An error never goes under a warning.
void fold_consequences(std::vector<Finding>& findings);

// Whether it is of this rule, or has a finding of this rule folded under it.
bool involves(const Finding& finding, Rule rule);

}  // namespace belay
