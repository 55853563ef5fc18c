// What a sweep has run, and whether that is enough for a pass.
#pragma once

#include "search/sweep/plan.h"

namespace belay::search {

// Fills in the report's counts, keys, refusals and errors.
void count_trials(const Laboratory& laboratory, const Plan& plan, SweepReport& report);

// For a report that has its counts. A budget that cut the survey short leaves some regimes unknown.
std::vector<Shortfall> shortfalls_of(const Laboratory& laboratory, const SweepRequest& request, const Plan& plan,
                                     bool is_survey_complete, const SweepReport& report);

// The variants of which the operator refuses nearly every shape.
struct Refusals {
  Site first;
  uint64_t refused = 0;
  uint64_t tiled = 0;
};
std::vector<Refusals> nearly_all_refused(const Trials& probes);

}  // namespace belay::search
