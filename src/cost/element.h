// Names and sizes of the cube's element types.
#pragma once

#include "belay/tiling/matmul.h"

namespace belay::cost {

constexpr int64_t kFractalRows = 16;
constexpr int64_t kAccumulatorBytes = 4;  // a bias is widened to this too

// In the order of tiling::Element.
constexpr const char* kElementNames[] = {"float32", "float16", "bfloat16", "float8", "float4", "int32", "int8", "int4"};

constexpr int64_t bits_of(tiling::Element element) {
  using enum tiling::Element;
  return element == kFloat32 || element == kInt32      ? 32
         : element == kFloat16 || element == kBfloat16 ? 16
         : element == kInt8 || element == kFloat8      ? 8
                                                       : 4;
}

// Of both operands in L1 and L0: a narrower B is widened on its way there.
constexpr int64_t operand_bits(const tiling::MatmulProblem& problem) { return bits_of(problem.a.element); }

// The elements in a fractal's row of 32 bytes.
constexpr int64_t c0_of(const tiling::MatmulProblem& problem) { return 256 / operand_bits(problem); }

// For positive values.
constexpr int64_t ceil_div(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t ceil_to(int64_t value, int64_t unit) { return ceil_div(value, unit) * unit; }

}  // namespace belay::cost
