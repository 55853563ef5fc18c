// How fast a cube core's units work, in its own cycles.
#pragma once

#include "belay/tiling/chip.h"

namespace belay::cost {

struct Rates {
  // Documented.
  double half_macs_per_cycle = 4096;  // 8-bit types run twice as fast, and 4-bit types four times
  double float_macs_per_cycle = 1024;
  double hf32_macs_per_cycle = 2048;
  double l0a_bytes_per_cycle = 256;
  double l0b_bytes_per_cycle = 128;

  // Fitted to published times; docs/cost-model.md has the method.
  double launch_cycles = 6000;
  double mmad_cycles = 20;      // for each instruction, beyond its arithmetic
  double l0_load_cycles = 25;   // for each copy from L1 to L0
  double l1_load_cycles = 100;  // for each copy from memory to L1
  double l1_row_cycles = 3.2;   // the least that one contiguous row of such a copy takes
  double l1_bytes_per_cycle = 90;
  double write_out_cycles = 100;  // for each block that leaves L0C
  double write_out_bytes_per_cycle = 80;
  double mdl_scalar_cycles = 220;  // of the kernel's loop, for each base block of K
  double norm_scalar_cycles = 450;
  double copy_scalar_cycles = 60;        // and for each copy into L1
  double l2_miss_bytes_per_cycle = 75;   // the most that one core gets from HBM
  double misaligned_load_factor = 1.97;  // for rows that do not start on 32 bytes
  double misaligned_write_factor = 1.8;
  double interference = 0.1;  // the share of the second-longest stage that the longest fails to hide
};

// There are published times only for the 910B, A3 and 950; other parts are given the 910B's rates.
const Rates& rates_of(const tiling::Chip& chip);

}  // namespace belay::cost
