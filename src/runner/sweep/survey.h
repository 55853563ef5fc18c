// Asks the tiling function about many shapes of one variant, to find those worth running.
#pragma once

#include "runner/sweep/laboratory.h"
#include "runner/sweep/regime.h"

namespace belay::runner {

// Every point in it has been probed, unless the time ran out.
struct Survey {
  size_t variant;
  RegimeMap regimes;
  std::set<Point> boundaries;  // of the hardware, and both sides of each change of regime
  std::vector<Point> random;
};

// Goes along each dimension and the diagonal, from the boundary values, and bisects wherever the regime changes in a
// way not yet seen. It depends on the request and the tiling function alone, so all shards make the same survey.
Survey survey(Laboratory& laboratory, const SweepRequest& request, size_t variant, const arch::Soc& soc);

}  // namespace belay::runner
