// Which of the shapes that were surveyed are run, and in what order.
#pragma once

#include "search/sweep/survey.h"

namespace belay::search {

struct Plan {
  // The cheapest shape of each regime, and the largest that fits in memory. A sweep cannot pass without them.
  std::vector<Site> required;
  // Boundaries and random shapes.
  std::vector<Site> further;
  bool runs_kernels = false;  // in some shard, if not in this one
};

// Each part goes from small to large, and the variants take turns, so that a sweep which runs out of time has lost
// least. This is the request's shard of it.
Plan make_plan(const Laboratory& laboratory, const SweepRequest& request, const std::vector<Survey>& surveys);

}  // namespace belay::search
