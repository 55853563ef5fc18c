// Which of the shapes that were surveyed are run, and in what order.
#pragma once

#include "runner/sweep/survey.h"

namespace belay::runner {

// First the cheapest shape of each regime, and the largest that fits in memory; then boundaries and random shapes. Each
// part goes from small to large, and the variants take turns, so that a sweep which runs out of time has lost least.
// This is the request's shard of it.
std::vector<Site> make_plan(const Laboratory& laboratory, const SweepRequest& request,
                            const std::vector<Survey>& surveys);

}  // namespace belay::runner
