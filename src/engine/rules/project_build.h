// What a report says of the project's own build: the auto-sync mode, and whatever Belay had to assume.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

// Adds a build-assumed finding if the build could not be read in full.
Result<AutoSync> check_project_build(Session& session, const BoundOperator& bound);

}  // namespace belay::engine
