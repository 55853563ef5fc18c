// What a report says of the project's own build: the auto-sync mode, and whatever Belay had to assume.
#pragma once

#include "engine/binding.h"
#include "engine/report.h"
#include "engine/session.h"

namespace belay::runner {

// Adds a build-assumed finding if the build could not be read in full.
Result<AutoSync> check_project_build(Session& session, const BoundOperator& bound);

}  // namespace belay::runner
