// Sequences of apply()'s operations in fewer passes, with the same bits.
#pragma once

#include <cstddef>

#include "base/data_type.h"

namespace belay::numeric {

// (e^2x - 1) / (e^2x + 1) in float32, for arrays of float32 or float16. The exponent is bounded where the quotient has
// long been 1 or -1, so it does not overflow.
void tanh_quotient(DataType type, void* dst, const void* src, size_t count);

}  // namespace belay::numeric
