// One case from end to end.
#pragma once

#include "engine/report.h"
#include "engine/request.h"
#include "engine/workbench.h"

namespace belay::runner {

// Tiles, runs and checks. A fault in the operator is a finding in the report; only bad input is an error.
Result<Report> run_case(const Request& request);

// The tiling function alone. No tensor is allocated, except an input whose values the function reads.
Result<Report> tile_case(const Request& request);

enum class Goal : uint8_t {
  kTile,
  kLoad,  // also compiles the kernel, and checks that it can take the tiling
  kRun,
};

// For one of many cases of a project. The request's own project is not looked at.
Result<Report> carry_out(Workbench& workbench, const Request& request, Goal goal);

}  // namespace belay::runner
