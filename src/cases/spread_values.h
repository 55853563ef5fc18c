// Random values that are meant to find faults: mixed, large, tiny, infinite or NaN.
#pragma once

#include "cases/value_style.h"

namespace belay::cases {

// For a tensor that `takes_spread`. Infinities and NaN go among the values that it has.
void spread_values(const Tensor& tensor, const ValueStyle& style, uint64_t seed);

}  // namespace belay::cases
