// Arithmetic on packed arrays. Results have the same bits on every SIMD target: nothing is fused or approximated by
// the processor, and every NaN that comes out is the one quiet NaN.
//
// No pointer needs any alignment. A destination may be exactly one of its sources, but may not partly overlap one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/data_type.h"
#include "belay/abi/float16.h"
#include "isa/accuracy.h"
#include "isa/arithmetic.h"
#include "isa/type_set.h"

namespace belay::numeric {

using fp::Rounding;
using isa::Operation;

// Whether apply() has a SIMD loop for the two.
constexpr bool has_loop(Operation operation, DataType type) {
  return ((operation == Operation::kDiv ? isa::kFloats : isa::kFloats | isa::kIntegers) & isa::set_of(type)) != 0;
}

// dst = a (operation) b, for float32, for float16, which is computed as float32 and rounded, and for integers of 8 to
// 64 bits, which wrap. A unary operation reads `b` and ignores it.
void apply(Operation operation, DataType type, void* dst, const void* a, const void* b, size_t count);
// The same with the low bits of `b` in every lane, if has_loop().
void apply_scalar(Operation operation, DataType type, void* dst, const void* a, uint64_t b, size_t count);
// A sum, difference or product of integers that stops at the ends of their type, in a plain loop.
void apply_saturating(Operation operation, DataType type, void* dst, const void* a, const void* b, size_t count);
// The same for any function, in a plain loop.
void apply(const isa::LaneFunction& function, DataType type, void* dst, const void* a, const void* b, size_t count);

// Between any two real types. An integer result saturates and takes NaN as 0; a floating one overflows as IEEE 754
// says.
void convert(DataType to, void* dst, DataType from, const void* src, size_t count,
             Rounding rounding = Rounding::kNearestEven);

// To an integer type, which keeps the low bits. An infinity still saturates.
void convert_wrapping(DataType to, void* dst, DataType from, const void* src, size_t count, Rounding rounding);

// Holds an array of `type` to what half or bfloat16 has room for: infinities become the largest finite values of
// `result_type`, and NaN becomes 0. `type` is that type, or float32.
void saturate(DataType result_type, DataType type, void* values, size_t count);

// As on the chip, a source of -0 gives +0.
void round_to_whole(float* dst, const float* src, size_t count, Rounding rounding);

// One bit for each lane, lowest first, for float32 and the integers. The spare bits of the last byte become 0.
void compare(isa::Comparison comparison, DataType type, uint8_t* bits, const void* a, const void* b, size_t count);

// dst = bit ? a : b, for lanes of any whole number of bytes.
void select(size_t lane_bytes, void* dst, const uint8_t* bits, const void* a, const void* b, size_t count);

// sums[i] = values[2 i] + values[2 i + 1], rounded to float32 or float16. `sums` may be `values`.
void add_pairs(DataType type, float* sums, const float* values, size_t pairs);
// Does so until one sum is left for each `group` values, which is a power of two. Both arrays must have room for
// `count` rounded up to a multiple of kSumLanes.
constexpr size_t kSumLanes = 32;
void add_in_groups(DataType type, float* sums, const float* values, size_t count, size_t group);

// The index of the first NaN, or else of the first greatest or least value. There must be one value at least.
size_t find_extreme(bool greatest, const float* values, size_t count);

// The index of the first float32 or float16 that `domain` lacks, or else `count`.
size_t find_outside(const isa::Domain& domain, DataType type, const void* values, size_t count);

// Repeats the low `lane_bytes` of `value`.
void fill(size_t lane_bytes, void* dst, uint64_t value, size_t count);

}  // namespace belay::numeric
