#include "cost/rates.h"

namespace belay::cost {
namespace {

// As bench/fit_rates prints them.
constexpr Rates k910B{
    .issue_cycles = 9.34,
    .scalar_access_cycles = 11.3,
    .mixed_start_cycles = 10000,
    .message_cycles = 509,
    .matmul_setup_cycles = 9720,
    .mdl_scalar_cycles = 243,
    .norm_scalar_cycles = 290,
    .copy_scalar_cycles = 56.9,
    .constant_tiling_share = 0.515,
    .vector_repeat_cycles = 1.01,
    .mmad_cycles = 23.4,
    .l0_load_cycles = 22.7,
    .l1_load_cycles = 40,
    .l1_latency_cycles = 123,
    .l1_row_cycles = 2.55,
    .l1_bytes_per_cycle = 114,
    .l1_misaligned_cycles = 1.5,
    .ub_copy_cycles = 12.7,
    .ub_latency_cycles = 350,
    .store_latency_cycles = 141,
    .ub_row_cycles = 7.88,
    .ub_bytes_per_cycle = 57.3,
    .ub_misaligned_cycles = 8.13,
    .write_out_cycles = 89.9,
    .write_out_bytes_per_cycle = 134,
    .misaligned_write_factor = 1.8,
    .crowding_penalty = 0.298,
    .hbm_share = 1.03,
    .l2_miss_bytes_per_cycle = 52.1,
    .hbm_turn_bytes = 830,
    .write_back_factor = 1.65,
};

constexpr Rates k950{
    .float_macs_per_cycle = k950Start.float_macs_per_cycle,
    .l0b_bytes_per_cycle = k950Start.l0b_bytes_per_cycle,
    .dispatch_cycles = k950Start.dispatch_cycles,
    .issue_cycles = 7.79,
    .scalar_access_cycles = 10,
    .mixed_start_cycles = 5000,
    .message_cycles = 500,
    .matmul_setup_cycles = 4970,
    .mdl_scalar_cycles = 237,
    .norm_scalar_cycles = 310,
    .copy_scalar_cycles = 55.8,
    .constant_tiling_share = 0.535,
    .vector_repeat_cycles = 2.1,
    .mmad_cycles = 16.8,
    .l0_load_cycles = 15.1,
    .l1_load_cycles = 226,
    .l1_latency_cycles = 143,
    .l1_row_cycles = 1.27,
    .l1_bytes_per_cycle = 130,
    .l1_misaligned_cycles = 0.7,
    .ub_copy_cycles = 12.7,
    .ub_latency_cycles = 404,
    .store_latency_cycles = 150,
    .ub_row_cycles = 6.92,
    .ub_bytes_per_cycle = 44.4,
    .ub_misaligned_cycles = 6,
    .write_out_cycles = 86.9,
    .write_out_bytes_per_cycle = 79.8,
    .misaligned_write_factor = 1.5,
    .crowding_penalty = 0.23,
    .hbm_share = 1,
    .l2_miss_bytes_per_cycle = 134,
    .hbm_turn_bytes = 833,
    .write_back_factor = 1.52,
};

}  // namespace

const Rates& rates_of(arch::Arch arch) {
  static constexpr arch::PerArch<const Rates*> kRates{&k910B, &k910B, &k910B, &k910B, &k950};
  return *kRates[arch];
}

ErrorBand error_band(arch::Arch arch, double estimate_us) {
  // The 950 has only one series of short kernels, so it takes the 910B's band for them.
  if (estimate_us < kLongKernelUs) return {0.72, 2.84};
  return &rates_of(arch) == &k950 ? ErrorBand{0.86, 1.11} : ErrorBand{0.83, 1.16};
}

}  // namespace belay::cost
