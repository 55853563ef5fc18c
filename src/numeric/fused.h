// Several of apply()'s operations in one pass.
#pragma once

#include <cstddef>

#include "base/data_type.h"

namespace belay::numeric {

// dst = a * b + c on arrays of float32, with one rounding. If they hold halves or bfloat16s, `type` says so, and the
// result is one that gives the same when it is then rounded to that type.
void multiply_add(DataType type, void* dst, const void* a, const void* b, const void* c, size_t count);

// (e^2x - 1) / (e^2x + 1) in float32, for arrays of float32 or float16. The exponent is bounded where the quotient has
// long been 1 or -1, so it does not overflow. It has the bits of the single operations.
void tanh_quotient(DataType type, void* dst, const void* src, size_t count);

}  // namespace belay::numeric
