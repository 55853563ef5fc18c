// The conversions of SIMT code, whose names give the two types, the rounding and the saturation.
#pragma once

#include "simt_api/threads.h"

namespace belay::kernel::simt {

template <typename To, typename From>
To converted(From value, isa::CastMode rounding, bool saturates) {
  return from_bits<To>(convert(data_type_of<To>(), data_type_of<From>(), rounding, saturates, bits_of(value)));
}

template <typename To, typename From>
To pair_converted(From pair, isa::CastMode rounding, bool saturates) {
  using Lane = decltype(To::x);
  return {converted<Lane>(pair.x, rounding, saturates), converted<Lane>(pair.y, rounding, saturates)};
}

}  // namespace belay::kernel::simt

#define BELAY_ROUNDED(way, name, To, From, rounding, saturates) \
  inline To name(From x) { return belay::kernel::simt::way<To>(x, belay::isa::CastMode::rounding, saturates); }
#define BELAY_PLAIN(way, name, To, From, rounding) BELAY_ROUNDED(way, name, To, From, rounding, false)
#define BELAY_ALSO_SATURATING(way, name, To, From, rounding) \
  BELAY_PLAIN(way, name, To, From, rounding) BELAY_ROUNDED(way, name##_sat, To, From, rounding, true)
#define BELAY_ROUNDINGS(forms, way, stem, To, From)                                                   \
  BELAY_##forms(way, stem##_rn, To, From, kRint) BELAY_##forms(way, stem##_rd, To, From, kFloor)      \
      BELAY_##forms(way, stem##_ru, To, From, kCeil) BELAY_##forms(way, stem##_rna, To, From, kRound) \
          BELAY_##forms(way, stem##_rz, To, From, kTrunc)
#define BELAY_WITH_INTEGER(word, T)                                     \
  BELAY_ROUNDINGS(PLAIN, converted, __float2##word, T, float)           \
  BELAY_ROUNDINGS(PLAIN, converted, __half2##word, T, half)             \
  BELAY_ROUNDINGS(PLAIN, converted, __bfloat162##word, T, bfloat16_t)   \
  BELAY_ROUNDINGS(PLAIN, converted, __##word##2float, float, T)         \
  BELAY_ROUNDINGS(ALSO_SATURATING, converted, __##word##2half, half, T) \
  BELAY_ROUNDINGS(PLAIN, converted, __##word##2bfloat16, bfloat16_t, T)

BELAY_WITH_INTEGER(int, int)
BELAY_WITH_INTEGER(uint, unsigned int)
BELAY_WITH_INTEGER(ll, long long)
BELAY_WITH_INTEGER(ull, unsigned long long)
BELAY_ROUNDINGS(PLAIN, converted, __float2float, float, float)
BELAY_ROUNDINGS(PLAIN, converted, __half2half, half, half)
BELAY_ROUNDINGS(PLAIN, converted, __bfloat162bfloat16, bfloat16_t, bfloat16_t)
BELAY_ROUNDINGS(PLAIN, converted, __half2bfloat16, bfloat16_t, half)
BELAY_ROUNDINGS(ALSO_SATURATING, converted, __bfloat162half, half, bfloat16_t)
BELAY_ROUNDINGS(ALSO_SATURATING, converted, __float2half, half, float)
BELAY_ROUNDINGS(ALSO_SATURATING, converted, __float2bfloat16, bfloat16_t, float)
BELAY_ROUNDINGS(ALSO_SATURATING, pair_converted, __float22half2, half2, float2)
BELAY_ROUNDINGS(ALSO_SATURATING, pair_converted, __float22bfloat162, bfloat16x2_t, float2)
BELAY_ALSO_SATURATING(converted, __float2half_ro, half, float, kOdd)
BELAY_ALSO_SATURATING(pair_converted, __float22half2_ro, half2, float2, kOdd)
BELAY_ALSO_SATURATING(pair_converted, __float22hif82_rna, hifloat8x2_t, float2, kRound)
BELAY_ALSO_SATURATING(pair_converted, __float22hif82_rh, hifloat8x2_t, float2, kHybrid)
BELAY_ALSO_SATURATING(pair_converted, __half22hif82_rna, hifloat8x2_t, half2, kRound)
BELAY_ALSO_SATURATING(pair_converted, __half22hif82_rh, hifloat8x2_t, half2, kHybrid)
BELAY_PLAIN(converted, __float2half, half, float, kRint)
BELAY_PLAIN(converted, __float2bfloat16, bfloat16_t, float, kRint)
BELAY_PLAIN(pair_converted, __hif822half2, half2, hifloat8x2_t, kRint)
BELAY_PLAIN(pair_converted, __hif822float2, float2, hifloat8x2_t, kRint)
BELAY_PLAIN(pair_converted, __e4m3x22float2, float2, float8_e4m3x2_t, kRint)
BELAY_PLAIN(pair_converted, __e5m2x22float2, float2, float8_e5m2x2_t, kRint)
#undef BELAY_WITH_INTEGER
#undef BELAY_ROUNDINGS
#undef BELAY_ALSO_SATURATING
#undef BELAY_PLAIN
#undef BELAY_ROUNDED

inline half2 __floats2half2_rn(float x, float y) { return __float22half2_rn({x, y}); }
inline bfloat16x2_t __floats2bfloat162_rn(float x, float y) { return __float22bfloat162_rn({x, y}); }
inline bfloat16x2_t __float2bfloat162_rn(float x) { return __float22bfloat162_rn({x, x}); }

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned int __float_as_uint(float x) { return __builtin_bit_cast(unsigned int, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned int x) { return __builtin_bit_cast(float, x); }

using __asc_fp8x2_storage_t = unsigned short;
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };

inline __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturate,
                                                       __asc_fp8_interpretation_t fp8_interpretation) {
  const auto bits_as = [&](auto pair) {
    return __builtin_bit_cast(__asc_fp8x2_storage_t, belay::kernel::simt::pair_converted<decltype(pair)>(
                                                         x, belay::isa::CastMode::kRint, saturate == __ASC_SATFINITE));
  };
  return fp8_interpretation == __ASC_E4M3 ? bits_as(float8_e4m3x2_t()) : bits_as(float8_e5m2x2_t());
}
