#include "cost/rates.h"

namespace belay::cost {
namespace {

// As bench/fit_rates prints them.
constexpr Rates k910B{};

constexpr Rates k950 = k950Start;

}  // namespace

const Rates& rates_of(arch::Arch arch) { return arch == arch::Arch::k3510 ? k950 : k910B; }

ErrorBand error_band(arch::Arch arch, double estimate_us) {
  const bool is_long = estimate_us >= kLongKernelUs;
  if (arch == arch::Arch::k3510) return is_long ? ErrorBand{0.9, 1.2} : ErrorBand{0.7, 1.5};
  return is_long ? ErrorBand{0.9, 1.2} : ErrorBand{0.7, 1.5};
}

}  // namespace belay::cost
