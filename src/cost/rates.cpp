#include "cost/rates.h"

#include "arch/soc.h"

namespace belay::cost {
namespace {

constexpr Rates k910B;
constexpr Rates k950{.float_macs_per_cycle = 256, .l0b_bytes_per_cycle = 256, .l1_load_cycles = 280, .l1_row_cycles = 1.5};

}  // namespace

const Rates& rates_of(const tiling::Chip& chip) {
  return chip.architecture == static_cast<int32_t>(arch::Arch::k3510) ? k950 : k910B;
}

}  // namespace belay::cost
