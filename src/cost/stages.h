// The cycles that each stage of the slowest core is busy, and what they come to together.
#pragma once

#include <algorithm>

#include "belay/tiling/estimate.h"
#include "cost/rates.h"

namespace belay::cost {

struct Stages {
  double start_up = 0;
  double cube = 0;
  double l1_to_l0 = 0;
  double memory_to_l1 = 0;
  double write_out = 0;
  double scalar = 0;
  double total = 0;
};

// Two stages that run side by side.
inline double overlapped(double first, double second, const Rates& rates) {
  return std::max(first, second) + rates.interference * std::min(first, second);
}

inline double joined(double first, double second, bool side_by_side, const Rates& rates) {
  return side_by_side ? overlapped(first, second, rates) : first + second;
}

tiling::Estimate to_estimate(const Stages& cycles, const tiling::Chip& chip);

}  // namespace belay::cost
