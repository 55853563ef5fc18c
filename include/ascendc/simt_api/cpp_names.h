// The SIMT API's names in C++, which production operators use and the documentation no longer has.
#pragma once

#include "basic_api/debug.h"
#include "basic_api/vector_arithmetic.h"
#include "simt_api/conversions.h"
#include "simt_api/half_math.h"
#include "simt_api/integer_math.h"

namespace AscendC::Simt {

using Dim3 = dim3;
using AscendC::printf;
using AscendC::PRINTF;

enum class SatMode : uint8_t { NO_SAT, SAT };

template <auto function, typename... Args>
void VF_CALL(belay::kernel::simt::ThreadCount threads, Args&&... args) {
  belay::kernel::simt::start_threads<function>("VF_CALL", threads, args...);
}

template <int32_t dim = 0>
uint32_t GetThreadNum() {
  return dim == 0 ? blockDim.x : dim == 1 ? blockDim.y : blockDim.z;
}
template <int32_t dim = 0>
uint32_t GetThreadIdx() {
  return dim == 0 ? threadIdx.x : dim == 1 ? threadIdx.y : threadIdx.z;
}
inline uint32_t GetBlockIdx() { return blockIdx.x; }
inline uint32_t GetBlockNum() { return gridDim.x; }
inline int32_t GetWarpSize() { return warpSize; }

inline void ThreadBarrier(BELAY_CALLER) { belay::kernel::simt::await_block({"ThreadBarrier", where}); }
inline void ThreadFence(BELAY_CALLER) { asc_threadfence(where); }
inline int32_t WarpAllSync(int32_t predicate, BELAY_CALLER) { return asc_all(predicate, where); }
inline int32_t WarpAnySync(int32_t predicate, BELAY_CALLER) { return asc_any(predicate, where); }
inline uint32_t WarpBallotSync(int32_t predicate, BELAY_CALLER) { return asc_ballot(predicate, where); }
inline uint32_t WarpActiveMask(BELAY_CALLER) { return asc_activemask(where); }

template <typename T, typename U, RoundMode roundMode, SatMode satMode = SatMode::NO_SAT>
T Cast(U x) {
  return belay::kernel::simt::converted<T>(x, static_cast<belay::isa::CastMode>(roundMode), satMode == SatMode::SAT);
}

// The result has the first argument's type.
#define BELAY_SAME(name, function)               \
  template <typename T, typename... Rest>        \
  T name(T x, Rest... rest) {                    \
    return static_cast<T>(function(x, rest...)); \
  }
#define BELAY_GIVES(Result, name, function) \
  template <typename T>                     \
  Result name(T x) {                        \
    return function(x);                     \
  }
// clang-format off
BELAY_SAME(Abs, belay::builtins::abs) BELAY_SAME(Fma, fmaf) BELAY_SAME(Fdim, fdimf) BELAY_SAME(Mod, fmodf)
BELAY_SAME(Remainder, remainderf) BELAY_SAME(RemQuo, remquof) BELAY_SAME(CopySign, copysignf)
BELAY_SAME(NearbyInt, nearbyintf) BELAY_SAME(NextAfter, nextafterf) BELAY_SAME(ScaLbn, scalblnf)
BELAY_SAME(Round, roundf) BELAY_SAME(Rint, rintf) BELAY_SAME(Floor, floorf) BELAY_SAME(Ceil, ceilf)
BELAY_SAME(Trunc, truncf) BELAY_SAME(Sin, sinf) BELAY_SAME(Cos, cosf) BELAY_SAME(Tan, tanf) BELAY_SAME(Sinh, sinhf)
BELAY_SAME(Cosh, coshf) BELAY_SAME(Tanh, tanhf) BELAY_SAME(Sinpi, sinpif) BELAY_SAME(Cospi, cospif)
BELAY_SAME(Tanpi, tanpif) BELAY_SAME(Asin, asinf) BELAY_SAME(Acos, acosf) BELAY_SAME(Atan, atanf)
BELAY_SAME(Atan2, atan2f) BELAY_SAME(Asinh, asinhf) BELAY_SAME(Acosh, acoshf) BELAY_SAME(Atanh, atanhf)
BELAY_SAME(Exp, expf) BELAY_SAME(Exp2, exp2f) BELAY_SAME(Exp10, exp10f) BELAY_SAME(Expm1, expm1f)
BELAY_SAME(Sqrt, sqrtf) BELAY_SAME(Rsqrt, rsqrtf) BELAY_SAME(Ldexp, ldexpf) BELAY_SAME(Hypot, hypotf)
BELAY_SAME(Rhypot, rhypotf) BELAY_SAME(Norm3d, norm3df) BELAY_SAME(Rnorm3d, rnorm3df) BELAY_SAME(Norm4d, norm4df)
BELAY_SAME(Rnorm4d, rnorm4df) BELAY_SAME(Log, logf) BELAY_SAME(Log2, log2f) BELAY_SAME(Log10, log10f)
BELAY_SAME(Log1p, log1pf) BELAY_SAME(Logb, logbf) BELAY_SAME(Pow, powf) BELAY_SAME(Cbrt, cbrtf)
BELAY_SAME(Rcbrt, rcbrtf) BELAY_SAME(Erf, erff) BELAY_SAME(Erfc, erfcf) BELAY_SAME(Erfinv, erfinvf)
BELAY_SAME(Erfcinv, erfcinvf) BELAY_SAME(Erfcx, erfcxf) BELAY_SAME(Tgamma, tgammaf) BELAY_SAME(Lgamma, lgammaf)
BELAY_SAME(CylBesselI0, cyl_bessel_i0f) BELAY_SAME(CylBesselI1, cyl_bessel_i1f) BELAY_SAME(Normcdf, normcdff)
BELAY_SAME(J0, j0f) BELAY_SAME(J1, j1f) BELAY_SAME(Y0, y0f) BELAY_SAME(Y1, y1f) BELAY_SAME(Brev, __brev)
BELAY_SAME(BytePerm, __byte_perm)
BELAY_GIVES(bool, IsNan, isnan) BELAY_GIVES(bool, IsInf, isinf) BELAY_GIVES(bool, IsFinite, isfinite)
BELAY_GIVES(int32_t, Clz, __clz) BELAY_GIVES(int32_t, Popc, __popc) BELAY_GIVES(int32_t, Ffs, __ffs)
BELAY_GIVES(int32_t, Ilogb, ilogbf)
// clang-format on
#undef BELAY_GIVES
#undef BELAY_SAME

// A NaN loses.
template <typename T>
T Max(T x, T y) {
  return __builtin_isnan(static_cast<float>(x)) || x < y ? y : x;
}
template <typename T>
T Min(T x, T y) {
  return __builtin_isnan(static_cast<float>(x)) || y < x ? y : x;
}

template <typename T>
void Sincos(T x, T& s, T& c) {
  s = sinf(x);
  c = cosf(x);
}

}  // namespace AscendC::Simt
