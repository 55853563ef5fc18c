// apply(), compare() and select() for what only the 950 has: 8-bit and 64-bit integers, and integer division. These
// are plain loops.
#pragma once

#include "numeric/numeric.h"

namespace belay::numeric {

// A division by zero gives all ones.
void apply_plainly(Operation operation, DataType type, void* dst, const void* a, const void* b, size_t count);
void compare_plainly(isa::Comparison comparison, DataType type, uint8_t* bits, const void* a, const void* b,
                     size_t count);
void select_plainly(size_t lane_bytes, void* dst, const uint8_t* bits, const void* a, const void* b, size_t count);

}  // namespace belay::numeric
