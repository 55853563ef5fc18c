// The mathematical functions of SIMT code on floats. Most are the C library's, which is at least as exact as the chip.
#pragma once

#include "simt_api/threads.h"

// <math.h> would bring macros and overloads that the chip's compiler does not have.
// NOLINTBEGIN(readability-redundant-declaration)
#pragma GCC visibility push(default)
extern "C" {
// clang-format off
float acosf(float) noexcept, acoshf(float) noexcept, asinf(float) noexcept, asinhf(float) noexcept,
    atanf(float) noexcept, atanhf(float) noexcept, cbrtf(float) noexcept, ceilf(float) noexcept, cosf(float) noexcept,
    coshf(float) noexcept, erfcf(float) noexcept, erff(float) noexcept, exp10f(float) noexcept, exp2f(float) noexcept,
    expf(float) noexcept, expm1f(float) noexcept, fabsf(float) noexcept, floorf(float) noexcept, j0f(float) noexcept,
    j1f(float) noexcept, lgammaf(float) noexcept, log10f(float) noexcept, log1pf(float) noexcept, log2f(float) noexcept,
    logbf(float) noexcept, logf(float) noexcept, nearbyintf(float) noexcept, rintf(float) noexcept,
    roundf(float) noexcept, sinf(float) noexcept, sinhf(float) noexcept, sqrtf(float) noexcept, tanf(float) noexcept,
    tanhf(float) noexcept, tgammaf(float) noexcept, truncf(float) noexcept, y0f(float) noexcept, y1f(float) noexcept;
float atan2f(float, float) noexcept, copysignf(float, float) noexcept, fdimf(float, float) noexcept,
    fmaxf(float, float) noexcept, fminf(float, float) noexcept, fmodf(float, float) noexcept,
    hypotf(float, float) noexcept, nextafterf(float, float) noexcept, powf(float, float) noexcept,
    remainderf(float, float) noexcept;
float fmaf(float, float, float) noexcept, frexpf(float, int*) noexcept, jnf(int, float) noexcept,
    ldexpf(float, int) noexcept, modff(float, float*) noexcept, remquof(float, float, int*) noexcept,
    scalblnf(float, long) noexcept, scalbnf(float, int) noexcept, ynf(int, float) noexcept;
int ilogbf(float) noexcept;
long labs(long) noexcept, lrintf(float) noexcept, lroundf(float) noexcept;
long long llabs(long long) noexcept, llrintf(float) noexcept, llroundf(float) noexcept;
void sincosf(float, float*, float*) noexcept;
// clang-format on
}
#pragma GCC visibility pop
// NOLINTEND(readability-redundant-declaration)

// The trailing pack makes each lose to a function of the author's, or of a newer C library.
namespace belay::builtins {

#define BELAY_FUNCTION(Result, name, parameters, ...)      \
  template <typename... None>                              \
  Result name(BELAY_UNWRAP parameters, None... /*none*/) { \
    return static_cast<Result>(__VA_ARGS__);               \
  }
#define BELAY_SPECIAL(which, x) kernel::simt::special(kernel::simt::Special::which, x)

template <typename... Floats>
double belay_length(Floats... sides) {
  double length = 0;
  ((length = __builtin_hypot(length, sides)), ...);
  return length;
}

[[gnu::always_inline]] inline double belay_length_of(int count, const float* sides) {
  double length = 0;
  for (int i = 0; i < count; ++i) length = belay_length(length, sides[i]);
  return length;
}

BELAY_FUNCTION(bool, isnan, (float x), __builtin_isnan(x))
BELAY_FUNCTION(bool, isinf, (float x), __builtin_isinf(x))
BELAY_FUNCTION(bool, isfinite, (float x), __builtin_isfinite(x))
BELAY_FUNCTION(int, signbit, (float x), __builtin_signbit(x) != 0)
BELAY_FUNCTION(float, fdividef, (float x, float y), x / y)
BELAY_FUNCTION(float, __fdividef, (float x, float y), x / y)
BELAY_FUNCTION(float, __saturatef, (float x), x > 1 ? 1 : x > 0 ? x : 0)
BELAY_FUNCTION(float, rsqrtf, (float x), 1 / __builtin_sqrt(x))
BELAY_FUNCTION(float, rcbrtf, (float x), 1 / __builtin_cbrt(x))
BELAY_FUNCTION(float, rhypotf, (float x, float y), 1 / belay_length(x, y))
BELAY_FUNCTION(float, norm3df, (float a, float b, float c), belay_length(a, b, c))
BELAY_FUNCTION(float, rnorm3df, (float a, float b, float c), 1 / belay_length(a, b, c))
BELAY_FUNCTION(float, norm4df, (float a, float b, float c, float d), belay_length(a, b, c, d))
BELAY_FUNCTION(float, rnorm4df, (float a, float b, float c, float d), 1 / belay_length(a, b, c, d))
BELAY_FUNCTION(float, normf, (int n, const float* a), belay_length_of(n, a))
BELAY_FUNCTION(float, rnormf, (int n, const float* a), 1 / belay_length_of(n, a))
BELAY_FUNCTION(float, sinpif, (float x), BELAY_SPECIAL(kSinPi, x))
BELAY_FUNCTION(float, cospif, (float x), BELAY_SPECIAL(kCosPi, x))
BELAY_FUNCTION(float, tanpif, (float x), BELAY_SPECIAL(kTanPi, x))
BELAY_FUNCTION(void, sincospif, (float x, float* s, float* c), *s = sinpif(x), *c = cospif(x))
BELAY_FUNCTION(float, erfcxf, (float x), BELAY_SPECIAL(kErfcx, x))
BELAY_FUNCTION(float, erfinvf, (float x), BELAY_SPECIAL(kErfInverse, x))
BELAY_FUNCTION(float, erfcinvf, (float x), BELAY_SPECIAL(kErfcInverse, x))
BELAY_FUNCTION(float, normcdff, (float x), __builtin_erfc(-x / __builtin_sqrt(2)) / 2)
BELAY_FUNCTION(float, normcdfinvf, (float x), -__builtin_sqrt(2) * BELAY_SPECIAL(kErfcInverse, 2.0 * x))
BELAY_FUNCTION(float, cyl_bessel_i0f, (float x), BELAY_SPECIAL(kBesselI0, x))
BELAY_FUNCTION(float, cyl_bessel_i1f, (float x), BELAY_SPECIAL(kBesselI1, x))
#undef BELAY_SPECIAL
#undef BELAY_FUNCTION

}  // namespace belay::builtins
