// The functions of SIMT code on half and bfloat16, and on pairs of them. Each is computed wider and rounded once.
#pragma once

#include "simt_api/float_math.h"

namespace belay::kernel::simt {

// Only a half is subject to the chip's saturation.
template <typename T>
T rounded_to(double value) {
  const T result = value;
  if constexpr (std::is_same_v<T, half>) {
    if ((result.bits() & fp::HalfFormat::kInfinity) == fp::HalfFormat::kInfinity)
      return half::from_bits(limit_half(result.bits()));
  }
  return result;
}

// Of zeros, the positive one is the larger.
inline double extreme_of(double x, double y, bool takes_larger) {
  const bool is_x_larger = x == y ? __builtin_signbit(x) == 0 : x > y;
  return x != x ? y : y != y ? x : is_x_larger == takes_larger ? x : y;
}

}  // namespace belay::kernel::simt

// `x`, `y` and `z` are doubles in the formulas.
#define BELAY_OF_ONE(T, Pair, name, pair_name, ...)         \
  inline T name(T value) {                                  \
    const double x = value;                                 \
    return belay::kernel::simt::rounded_to<T>(__VA_ARGS__); \
  }                                                         \
  inline Pair pair_name(Pair x) { return {name(x.x), name(x.y)}; }
#define BELAY_OF_TWO(T, Pair, name, pair_name, ...)         \
  inline T name(T first, T second) {                        \
    const double x = first;                                 \
    const double y = second;                                \
    return belay::kernel::simt::rounded_to<T>(__VA_ARGS__); \
  }                                                         \
  inline Pair pair_name(Pair x, Pair y) { return {name(x.x, y.x), name(x.y, y.y)}; }
#define BELAY_OF_THREE(T, Pair, name, pair_name, ...)       \
  inline T name(T first, T second, T third) {               \
    const double x = first;                                 \
    const double y = second;                                \
    const double z = third;                                 \
    return belay::kernel::simt::rounded_to<T>(__VA_ARGS__); \
  }                                                         \
  inline Pair pair_name(Pair x, Pair y, Pair z) { return {name(x.x, y.x, z.x), name(x.y, y.y, z.y)}; }
#define BELAY_FUNCTION(T, Pair, stem, ...) BELAY_OF_ONE(T, Pair, h##stem, h2##stem, __VA_ARGS__)
#define BELAY_OPERATOR(T, Pair, stem, sign)                 \
  BELAY_OF_TWO(T, Pair, __h##stem, __h##stem##x2, x sign y) \
  inline Pair operator sign(Pair x, Pair y) { return __h##stem##x2(x, y); }
#define BELAY_COMPARISON(T, Pair, stem, ...)                                                        \
  inline bool __h##stem(T first, T second) {                                                        \
    const float x = first;                                                                          \
    const float y = second;                                                                         \
    return __VA_ARGS__;                                                                             \
  }                                                                                                 \
  inline bool __hb##stem##x2(Pair x, Pair y) { return __h##stem(x.x, y.x) && __h##stem(x.y, y.y); } \
  inline Pair __h##stem##x2(Pair x, Pair y) { return {__h##stem(x.x, y.x), __h##stem(x.y, y.y)}; }  \
  inline unsigned int __h##stem##x2_mask(Pair x, Pair y) {                                          \
    return (__h##stem(x.x, y.x) ? 0xFFFFU : 0) | (__h##stem(x.y, y.y) ? 0xFFFF0000U : 0);           \
  }
// With NaN, the first is false and the second true.
#define BELAY_COMPARISONS(T, Pair, stem, sign)                  \
  BELAY_COMPARISON(T, Pair, stem, x == x && y == y && x sign y) \
  BELAY_COMPARISON(T, Pair, stem##u, x != x || y != y || x sign y)
#define BELAY_EXTREME(T, Pair, stem, takes_larger)                                                     \
  BELAY_OF_TWO(T, Pair, __h##stem, __h##stem##x2, belay::kernel::simt::extreme_of(x, y, takes_larger)) \
  BELAY_OF_TWO(T, Pair, __h##stem##_nan, __h##stem##x2_nan,                                            \
               x != x || y != y ? x + y : belay::kernel::simt::extreme_of(x, y, takes_larger))

#define BELAY_HALF_MATH(T, Pair, stem, pair_stem)                                               \
  BELAY_FUNCTION(T, Pair, ceil, __builtin_ceil(x))                                              \
  BELAY_FUNCTION(T, Pair, floor, __builtin_floor(x))                                            \
  BELAY_FUNCTION(T, Pair, rint, __builtin_rint(x))                                              \
  BELAY_FUNCTION(T, Pair, trunc, __builtin_trunc(x))                                            \
  BELAY_FUNCTION(T, Pair, cos, __builtin_cos(x))                                                \
  BELAY_FUNCTION(T, Pair, sin, __builtin_sin(x))                                                \
  BELAY_FUNCTION(T, Pair, tanh, __builtin_tanh(x))                                              \
  BELAY_FUNCTION(T, Pair, exp, __builtin_exp(x))                                                \
  BELAY_FUNCTION(T, Pair, exp2, __builtin_exp2(x))                                              \
  BELAY_FUNCTION(T, Pair, exp10, __builtin_pow(10, x))                                          \
  BELAY_FUNCTION(T, Pair, log, __builtin_log(x))                                                \
  BELAY_FUNCTION(T, Pair, log2, __builtin_log2(x))                                              \
  BELAY_FUNCTION(T, Pair, log10, __builtin_log10(x))                                            \
  BELAY_FUNCTION(T, Pair, rcp, 1 / x)                                                           \
  BELAY_FUNCTION(T, Pair, sqrt, __builtin_sqrt(x))                                              \
  BELAY_FUNCTION(T, Pair, rsqrt, 1 / __builtin_sqrt(x))                                         \
  BELAY_OF_ONE(T, Pair, __habs, __habsx2, __builtin_fabs(x))                                    \
  BELAY_OF_ONE(T, Pair, __hneg, __hnegx2, -x)                                                   \
  BELAY_OPERATOR(T, Pair, add, +)                                                               \
  BELAY_OPERATOR(T, Pair, sub, -)                                                               \
  BELAY_OPERATOR(T, Pair, mul, *)                                                               \
  BELAY_OPERATOR(T, Pair, div, /)                                                               \
  BELAY_OF_THREE(T, Pair, __hfma, __hfmax2, x* y + z)                                           \
  BELAY_OF_THREE(T, Pair, __hfma_relu, __hfmax2_relu, x* y + z < 0 ? 0 : x * y + z)             \
  BELAY_EXTREME(T, Pair, max, true)                                                             \
  BELAY_EXTREME(T, Pair, min, false)                                                            \
  BELAY_COMPARISONS(T, Pair, eq, ==)                                                            \
  BELAY_COMPARISONS(T, Pair, ne, !=)                                                            \
  BELAY_COMPARISONS(T, Pair, lt, <)                                                             \
  BELAY_COMPARISONS(T, Pair, le, <=)                                                            \
  BELAY_COMPARISONS(T, Pair, gt, >)                                                             \
  BELAY_COMPARISONS(T, Pair, ge, >=)                                                            \
  inline bool __hisnan(T x) { return __builtin_isnan(static_cast<float>(x)); }                  \
  inline bool __hisinf(T x) { return __builtin_isinf(static_cast<float>(x)); }                  \
  inline Pair __isnanx2(Pair x) { return {__hisnan(x.x), __hisnan(x.y)}; }                      \
  inline Pair __hcmadd(Pair x, Pair y, Pair z) {                                                \
    return {__hfma(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))}; \
  }                                                                                             \
  inline float __##stem##2float(T x) { return x; }                                              \
  inline float2 __##pair_stem##2float2(Pair x) { return {x.x, x.y}; }                           \
  inline float __low2float(Pair x) { return x.x; }                                              \
  inline float __high2float(Pair x) { return x.y; }                                             \
  inline T __low2##stem(Pair x) { return x.x; }                                                 \
  inline T __high2##stem(Pair x) { return x.y; }                                                \
  inline Pair __low2##pair_stem(Pair x) { return {x.x, x.x}; }                                  \
  inline Pair __high2##pair_stem(Pair x) { return {x.y, x.y}; }                                 \
  inline Pair __lows2##pair_stem(Pair x, Pair y) { return {x.x, y.x}; }                         \
  inline Pair __highs2##pair_stem(Pair x, Pair y) { return {x.y, y.y}; }                        \
  inline Pair __lowhigh2highlow(Pair x) { return {x.y, x.x}; }                                  \
  inline Pair __halves2##pair_stem(T x, T y) { return {x, y}; }                                 \
  inline Pair __##stem##2##pair_stem(T x) { return {x, x}; }                                    \
  inline T __ushort_as_##stem(unsigned short x) { return T::from_bits(x); }

BELAY_HALF_MATH(half, half2, half, half2)
BELAY_HALF_MATH(bfloat16_t, bfloat16x2_t, bfloat16, bfloat162)
#undef BELAY_HALF_MATH
#undef BELAY_EXTREME
#undef BELAY_COMPARISONS
#undef BELAY_COMPARISON
#undef BELAY_OPERATOR
#undef BELAY_FUNCTION
#undef BELAY_OF_THREE
#undef BELAY_OF_TWO
#undef BELAY_OF_ONE
