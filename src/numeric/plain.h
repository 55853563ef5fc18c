// Plain loops for what has no SIMD path: most conversions, and the 950's 8-bit and 64-bit integers and integer
// division.
#pragma once

#include "numeric/numeric.h"

namespace belay::numeric {

// Any conversion, rounded once. The SIMD paths are tested against it.
void convert_exact(DataType to, void* dst, DataType from, const void* src, size_t count, Rounding rounding);

// A division by zero gives all ones.
void apply_plainly(Operation operation, DataType type, void* dst, const void* a, const void* b, size_t count);
void compare_plainly(isa::Comparison comparison, DataType type, uint8_t* bits, const void* a, const void* b,
                     size_t count);
void select_plainly(size_t lane_bytes, void* dst, const uint8_t* bits, const void* a, const void* b, size_t count);

}  // namespace belay::numeric
