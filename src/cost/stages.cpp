#include "cost/stages.h"

#include <array>
#include <utility>

namespace belay::cost {

tiling::Estimate to_estimate(const Stages& cycles, const tiling::Chip& chip) {
  using Stage = std::pair<double, const char*>;
  const Stage longest =
      std::ranges::max(std::array{Stage{cycles.cube, "cube"}, Stage{cycles.memory_to_l1, "memory-to-l1"},
                                  Stage{cycles.l1_to_l0, "l1-to-l0"}, Stage{cycles.write_out, "write-out"},
                                  Stage{cycles.scalar, "scalar"}, Stage{cycles.start_up, "start-up"}},
                       {}, &Stage::first);
  const double us_per_cycle = 1.0 / chip.cube_mhz;
  return {.total_us = cycles.total * us_per_cycle,
          .start_up_us = cycles.start_up * us_per_cycle,
          .cube_us = cycles.cube * us_per_cycle,
          .l1_to_l0_us = cycles.l1_to_l0 * us_per_cycle,
          .memory_to_l1_us = cycles.memory_to_l1 * us_per_cycle,
          .write_out_us = cycles.write_out * us_per_cycle,
          .scalar_us = cycles.scalar * us_per_cycle,
          .bottleneck = longest.second};
}

}  // namespace belay::cost
