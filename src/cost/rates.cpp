#include "cost/rates.h"

#include "arch/soc.h"

namespace belay::cost {
namespace {

// As bench/fit_rates gives them.
constexpr Rates k910B{
    .launch_cycles = 8510,
    .mmad_cycles = 19.6,
    .l0_load_cycles = 24.2,
    .l1_load_cycles = 89.3,
    .l1_row_cycles = 3.2,
    .l1_bytes_per_cycle = 98.4,
    .write_out_cycles = 102,
    .write_out_bytes_per_cycle = 82.9,
    .mdl_scalar_cycles = 245,
    .norm_scalar_cycles = 346,
    .copy_scalar_cycles = 51.4,
    .l2_miss_bytes_per_cycle = 47,
    .interference = 0.0798,
};

constexpr Rates k950{
    .float_macs_per_cycle = 256,
    .l0b_bytes_per_cycle = 256,
    .launch_cycles = 4620,
    .mmad_cycles = 17.7,
    .l0_load_cycles = 26.2,
    .l1_load_cycles = 137,
    .l1_row_cycles = 2.25,
    .l1_bytes_per_cycle = 95.2,
    .write_out_cycles = 99.3,
    .write_out_bytes_per_cycle = 94.3,
    .mdl_scalar_cycles = 220,
    .norm_scalar_cycles = 346,
    .copy_scalar_cycles = 57.3,
    .l2_miss_bytes_per_cycle = 76.7,
    .interference = 0.0493,
};

}  // namespace

const Rates& rates_of(const tiling::Chip& chip) {
  return chip.architecture == static_cast<int32_t>(arch::Arch::k3510) ? k950 : k910B;
}

}  // namespace belay::cost
