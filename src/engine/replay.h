// A tiling that the user gives, in whole or in part, in place of the tiling function's.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

// Calls the tiling function for whatever the settings' replay leaves open. Its findings are dropped if the bytes are
// replayed, since they are about bytes that no kernel sees.
Step<host::Tiling> tile_with_replay(Session& session, BoundOperator& bound);

}  // namespace belay::engine
