// What the file of each tiler builds its row from. A new tiler needs such a file, and a place in `tilers()`.
#pragma once

#include "tiler_front/tiler.h"

namespace belay::tiler_front {

// `report_of` gives the parts of a report that are the tiler's own, and `describe` one line about a tiling.
template <typename Problem, typename Plan, typename Tiling>
TilerReport solve(const Problem& problem, const TilerRequest& request,
                  TilerReport (*report_of)(const Plan&, const Problem&, const tiling::Chip&),
                  std::string (*describe)(const Tiling&)) {
  const tiling::Answer<Plan> chosen = plan(problem, request.chip);
  if (!chosen) return {.refusal = chosen.reason().text};
  TilerReport report = report_of(*chosen, problem, request.chip);
  report.used = chosen->used;
  report.estimate = chosen->estimate;
  if (!request.wants_runners_up) return report;
  for (const Plan& other : runners_up(chosen->tiling, problem, request.chip))
    report.runners_up.push_back({describe(other.tiling), other.estimate});
  return report;
}

Tiler matmul_tiler();
Tiler conv3d_tiler();
Tiler conv3d_backprop_input_tiler();
Tiler conv3d_backprop_filter_tiler();

}  // namespace belay::tiler_front
