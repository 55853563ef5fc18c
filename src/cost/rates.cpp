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
    .misaligned_load_factor = 1.97,
    .misaligned_write_factor = 1.8,
    .interference = 0.0798,
};

constexpr Rates k950{
    .float_macs_per_cycle = 256,
    .l0b_bytes_per_cycle = 256,
    .launch_cycles = 3830,
    .mmad_cycles = 17.7,
    .l0_load_cycles = 26.8,
    .l1_load_cycles = 137,
    .l1_row_cycles = 2.24,
    .l1_bytes_per_cycle = 94.4,
    .write_out_cycles = 97.5,
    .write_out_bytes_per_cycle = 97.9,
    .mdl_scalar_cycles = 220,
    .norm_scalar_cycles = 346,
    .copy_scalar_cycles = 57.3,
    .l2_miss_bytes_per_cycle = 76.5,
    .misaligned_load_factor = 1.76,
    .misaligned_write_factor = 2.21,
    .interference = 0.0487,
};

}  // namespace

const Rates& rates_of(const tiling::Chip& chip) {
  return chip.architecture == static_cast<int32_t>(arch::Arch::k3510) ? k950 : k910B;
}

}  // namespace belay::cost
