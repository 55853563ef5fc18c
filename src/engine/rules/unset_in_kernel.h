// Finds what a launch's result depends on that nothing has set: a tiling field, a variable, or memory that the scalar
// unit reads.
//
// No check follows a value through the scalar unit. So the first launch only raises suspicion. The proof is a further
// launch, with other values in the suspect places, that gives another result.
#pragma once

#include "engine/graph.h"
#include "engine/reruns.h"

namespace belay::engine {

// After a first launch with this outcome. The findings are the likely cause of any others.
Result<std::vector<Finding>> find_unset_values(Session& session, const BoundOperator& bound, const BuiltKernel& kernel,
                                               Reruns& reruns, const Outcome& outcome);

}  // namespace belay::engine
