// Conversion one element at a time, for the pairs of types and the roundings that have no SIMD path.
#pragma once

#include "numeric/numeric.h"

namespace belay::numeric {

// Gives the results that convert() promises, for every pair.
void convert_exact(DataType to, void* dst, DataType from, const void* src, size_t count, Rounding rounding);

}  // namespace belay::numeric
