// A time that the cost model predicts. It was not measured on a chip.
#pragma once

namespace belay::tiling {

// The stages are those of the slowest core. They overlap, so they add up to more than the total.
struct Estimate {
  double total_us = 0;
  double start_up_us = 0;  // the launch, the first load and the last write-out
  double cube_us = 0;
  double l1_to_l0_us = 0;
  double memory_to_l1_us = 0;
  double write_out_us = 0;
  double scalar_us = 0;
  // The longest stage: "start-up", "cube", "l1-to-l0", "memory-to-l1", "write-out" or "scalar".
  const char* bottleneck = "";
};

}  // namespace belay::tiling
