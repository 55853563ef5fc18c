#include "cost/rates.h"

namespace belay::cost {
namespace {

// As bench/fit_rates prints them.
constexpr Rates k910B{
    .issue_cycles = 9.3,
    .scalar_access_cycles = 6.13,
    .scalar_miss_cycles = 140,
    .code_block_cycles = 3.84,
    .mixed_start_cycles = 9660,
    .message_cycles = 512,
    .matmul_setup_cycles = 9790,
    .mdl_scalar_cycles = 244,
    .norm_scalar_cycles = 290,
    .copy_scalar_cycles = 57,
    .constant_tiling_share = 0.513,
    .vector_repeat_cycles = 1,
    .mmad_cycles = 19.5,
    .l0_load_cycles = 22.8,
    .l1_load_cycles = 39.3,
    .l1_latency_cycles = 123,
    .l1_row_cycles = 2.54,
    .l1_bytes_per_cycle = 116,
    .l1_misaligned_cycles = 1.49,
    .ub_copy_cycles = 12.7,
    .ub_latency_cycles = 339,
    .store_latency_cycles = 142,
    .ub_row_cycles = 7.75,
    .ub_bytes_per_cycle = 57.5,
    .ub_misaligned_cycles = 8.05,
    .write_out_cycles = 89.9,
    .write_out_bytes_per_cycle = 136,
    .misaligned_write_factor = 1.8,
    .crowding_penalty = 0.3,
    .hbm_share = 1.03,
    .l2_miss_bytes_per_cycle = 50,
    .hbm_turn_bytes = 809,
    .write_back_factor = 1.64,
    .sustained_write_factor = 1.17,
};

constexpr Rates k950{
    .float_macs_per_cycle = k950Start.float_macs_per_cycle,
    .l0b_bytes_per_cycle = k950Start.l0b_bytes_per_cycle,
    .dispatch_cycles = k950Start.dispatch_cycles,
    .issue_cycles = 7.79,
    .scalar_access_cycles = 7.79,
    .scalar_miss_cycles = 140,
    .code_block_cycles = 4.38,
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
    .l1_load_cycles = 225,
    .l1_latency_cycles = 142,
    .l1_row_cycles = 1.28,
    .l1_bytes_per_cycle = 130,
    .l1_misaligned_cycles = 0.702,
    .ub_copy_cycles = 12.7,
    .ub_latency_cycles = 403,
    .store_latency_cycles = 150,
    .ub_row_cycles = 6.92,
    .ub_bytes_per_cycle = 44.4,
    .ub_misaligned_cycles = 6,
    .write_out_cycles = 86.7,
    .write_out_bytes_per_cycle = 79.7,
    .misaligned_write_factor = 1.5,
    .crowding_penalty = 0.229,
    .hbm_share = 1,
    .l2_miss_bytes_per_cycle = 134,
    .hbm_turn_bytes = 836,
    .write_back_factor = 1.52,
    .sustained_write_factor = 0.994,
};

constexpr Rates cautious(Rates rates) {
  rates.dispatch_cycles *= 0.6;
  rates.l2_miss_bytes_per_cycle *= 0.85;
  rates.hbm_share *= 1.1;
  rates.mdl_scalar_cycles *= 1.3;
  rates.norm_scalar_cycles *= 1.3;
  rates.l1_row_cycles *= 1.25;
  rates.l1_misaligned_cycles *= 0.7;
  rates.interference *= 2;
  return rates;
}

}  // namespace

const Rates& cautious_rates_of(const tiling::Chip& chip) {
  static constexpr Rates kFor910B = cautious(k910B);
  static constexpr Rates kFor950 = cautious(k950);
  return &rates_of(chip) == &k950 ? kFor950 : kFor910B;
}

const Rates& rates_of(arch::Arch arch) {
  static constexpr arch::PerArch<const Rates*> kRates{&k910B, &k910B, &k910B, &k910B, &k950};
  return *kRates[arch];
}

ErrorBand error_band(arch::Arch arch, KernelClass kind) {
  constexpr ErrorBand kBands[] = {{0.71, 2.84}, {0.92, 1.15}, {0.46, 1.49}};
  // Only for long kernels does the 950 have enough times of its own.
  const bool has_own = kind == KernelClass::kLong && &rates_of(arch) == &k950;
  return has_own ? ErrorBand{0.86, 1.11} : kBands[static_cast<size_t>(kind)];
}

}  // namespace belay::cost
