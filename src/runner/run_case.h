// One case from end to end.
#pragma once

#include "runner/report.h"
#include "runner/request.h"

namespace belay::runner {

// Tiles, runs and checks. A fault in the operator is a finding in the report; only bad input is an error.
Result<Report> run_case(const Request& request);

// The tiling function alone. No tensor is allocated, except an input whose values the function reads.
Result<Report> tile_case(const Request& request);

}  // namespace belay::runner
