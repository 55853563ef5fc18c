// Asks the tiling function about many shapes of one variant, to find those worth running.
#pragma once

#include "search/sweep/laboratory.h"
#include "search/sweep/regime.h"

namespace belay::search {

struct Survey {
  size_t variant;
  RegimeMap regimes;
  std::set<Point> boundaries;  // of the hardware, and both sides of each change of regime
  std::vector<Point> random;
  bool is_exhaustive = false;  // the random points are to be the whole space
  bool is_complete = false;    // the time did not run out
  std::set<Point> surveyed;    // all that were probed for it
  uint64_t shapes = 0;         // the most to run
};

// Goes along each dimension and the diagonal, from the boundary values, and bisects wherever the regime changes in a
// way not yet seen. It depends on the request and the tiling function alone, so all shards make the same survey, and
// one that is made again takes up where the time ran out.
Survey survey(Laboratory& laboratory, const SweepRequest& request, size_t variant, const arch::Soc& soc);

// A survey has only so many random points. This adds the rest that the request asks for, while there is time.
void add_random_points(Laboratory& laboratory, const SweepRequest& request, const arch::Soc& soc, Survey& survey);

}  // namespace belay::search
