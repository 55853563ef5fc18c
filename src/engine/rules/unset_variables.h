// Finds a tiling that depends on a local variable which was never set. CANN's optimised build often gives such a
// variable the value of its one assignment, so the fault may first show here, and far from its cause.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

// Calls the tiling function twice more, silently, on stacks filled with different bytes. That shows the variables of
// the function itself, and not always those of what it calls. A finding goes first, as the likely cause of the others.
void look_for_unset_variable(Session& session, const BoundOperator& bound);

}  // namespace belay::engine
