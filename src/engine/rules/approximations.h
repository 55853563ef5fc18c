// Whether a verdict rests on arithmetic that is an estimate on the chip, or that Belay cannot vouch for.
//
// Using such a call is no finding. If the verdict might hinge on it, the kernel runs again with other results there.
#pragma once

#include "engine/graph.h"
#include "engine/reruns.h"

namespace belay::engine {

// Adds warnings to `outcome`, which is the first launch's, and fills in the session's `blamed_estimates`.
Status weigh_approximations(Session& session, const BoundOperator& bound, Reruns& reruns, Outcome& outcome);

}  // namespace belay::engine
