// The C API's casts of registers. A name gives the two types, then the rounding, the saturation, and which of the
// narrower type's lanes take part.
#pragma once

#include "c_api/registers.h"

namespace belay::kernel::c::calls {

#define BELAY_CAST(name, To, From, rounding, saturation, layout)                                        \
  inline void name(vector_##To& dst, const vector_##From& src, const vector_bool& mask, BELAY_CALLER) { \
    reg::convert({#name, where},                                                                        \
                 {vector_##To::kBelayShape, vector_##From::kBelayShape, layout, saturation,             \
                  static_cast<int8_t>(AscendC::RoundMode::rounding)},                                   \
                 dst.reg, src.reg, nullptr, 0, &mask);                                                  \
  }
// In how many parts the narrower type's lanes are.
#define BELAY_IN_1(name, ...) BELAY_CAST(name, __VA_ARGS__, -1)
#define BELAY_IN_2(name, ...) BELAY_CAST(name, __VA_ARGS__, 0) BELAY_CAST(name##_v2, __VA_ARGS__, 1)
#define BELAY_IN_4(name, ...) \
  BELAY_IN_2(name, __VA_ARGS__) BELAY_CAST(name##_v3, __VA_ARGS__, 2) BELAY_CAST(name##_v4, __VA_ARGS__, 3)
#define BELAY_PLAIN(name, parts, ...) BELAY_IN_##parts(name, __VA_ARGS__, -1)
#define BELAY_SATURATING(name, parts, ...) \
  BELAY_IN_##parts(name, __VA_ARGS__, 0) BELAY_IN_##parts(name##_sat, __VA_ARGS__, 1)
#define BELAY_EXACT(kind, name, ...) BELAY_##kind(name, __VA_ARGS__, UNKNOWN)
#define BELAY_ROUNDED(kind, name, ...)                                                                 \
  BELAY_##kind(name##_rn, __VA_ARGS__, CAST_RINT) BELAY_##kind(name##_rna, __VA_ARGS__, CAST_ROUND)    \
      BELAY_##kind(name##_rd, __VA_ARGS__, CAST_FLOOR) BELAY_##kind(name##_ru, __VA_ARGS__, CAST_CEIL) \
          BELAY_##kind(name##_rz, __VA_ARGS__, CAST_TRUNC)

// clang-format off
BELAY_ROUNDED(PLAIN,      asc_bfloat162e1m2x2, 4, f4e1m2x2, bf16)
BELAY_ROUNDED(PLAIN,      asc_bfloat162e2m1x2, 4, f4e2m1x2, bf16)
BELAY_ROUNDED(SATURATING, asc_bfloat162half,   1, f16,  bf16)
BELAY_ROUNDED(SATURATING, asc_bfloat162int32,  2, s32,  bf16)
BELAY_ROUNDED(SATURATING, asc_float2bfloat16,  2, bf16, f32)
BELAY_ROUNDED(SATURATING, asc_float2half,      2, f16,  f32)
BELAY_ROUNDED(SATURATING, asc_float2int16,     2, s16,  f32)
BELAY_ROUNDED(SATURATING, asc_float2int32,     1, s32,  f32)
BELAY_ROUNDED(SATURATING, asc_float2int64,     2, s64,  f32)
BELAY_ROUNDED(PLAIN,      asc_half2bfloat16,   1, bf16, f16)
BELAY_ROUNDED(SATURATING, asc_half2int16,      1, s16,  f16)
BELAY_ROUNDED(PLAIN,      asc_half2int32,      2, s32,  f16)
BELAY_ROUNDED(SATURATING, asc_half2int4x2,     4, s4x2, f16)
BELAY_ROUNDED(SATURATING, asc_half2int8,       2, s8,   f16)
BELAY_ROUNDED(SATURATING, asc_half2uint8,      2, u8,   f16)
BELAY_ROUNDED(PLAIN,      asc_int162half,      1, f16,  s16)
BELAY_ROUNDED(PLAIN,      asc_int322float,     1, f32,  s32)
BELAY_ROUNDED(PLAIN,      asc_int642float,     2, f32,  s64)

BELAY_SATURATING(asc_float2half_ro,  2, f16,    f32, CAST_ODD)
BELAY_SATURATING(asc_float2e4m3_rn,  4, f8e4m3, f32, CAST_RINT)
BELAY_SATURATING(asc_float2e5m2_rn,  4, f8e5m2, f32, CAST_RINT)
BELAY_SATURATING(asc_float2hif8_rna, 4, hif8,   f32, CAST_ROUND)
BELAY_SATURATING(asc_float2hif8_rh,  4, hif8,   f32, CAST_HYBRID)
BELAY_SATURATING(asc_half2hif8_rna,  2, hif8,   f16, CAST_ROUND)
BELAY_SATURATING(asc_half2hif8_rh,   2, hif8,   f16, CAST_HYBRID)

BELAY_EXACT(PLAIN, asc_bfloat162float,  2, f32,  bf16)     BELAY_EXACT(PLAIN, asc_half2float,      2, f32,  f16)
BELAY_EXACT(PLAIN, asc_e1m2x22bfloat16, 4, bf16, f4e1m2x2) BELAY_EXACT(PLAIN, asc_e2m1x22bfloat16, 4, bf16, f4e2m1x2)
BELAY_EXACT(PLAIN, asc_e4m32float,      4, f32,  f8e4m3)   BELAY_EXACT(PLAIN, asc_e5m22float,      4, f32,  f8e5m2)
BELAY_EXACT(PLAIN, asc_hif82float,      4, f32,  hif8)     BELAY_EXACT(PLAIN, asc_hif82half,       2, f16,  hif8)
BELAY_EXACT(PLAIN, asc_int162float,     2, f32,  s16)      BELAY_EXACT(PLAIN, asc_int162int32,     2, s32,  s16)
BELAY_EXACT(PLAIN, asc_int162uint32,    2, u32,  s16)      BELAY_EXACT(PLAIN, asc_int322int64,     2, s64,  s32)
BELAY_EXACT(PLAIN, asc_int4x22bfloat16, 4, bf16, s4x2)     BELAY_EXACT(PLAIN, asc_int4x22half,     4, f16,  s4x2)
BELAY_EXACT(PLAIN, asc_int4x22int16,    4, s16,  s4x2)     BELAY_EXACT(PLAIN, asc_int82half,       2, f16,  s8)
BELAY_EXACT(PLAIN, asc_int82int16,      2, s16,  s8)       BELAY_EXACT(PLAIN, asc_int82int32,      4, s32,  s8)
BELAY_EXACT(PLAIN, asc_uint162uint32,   2, u32,  u16)      BELAY_EXACT(PLAIN, asc_uint82half,      2, f16,  u8)
BELAY_EXACT(PLAIN, asc_uint82uint16,    2, u16,  u8)       BELAY_EXACT(PLAIN, asc_uint82uint32,    4, u32,  u8)

BELAY_EXACT(SATURATING, asc_int162uint8,   2, u8,  s16) BELAY_EXACT(SATURATING, asc_int322int16,  2, s16, s32)
BELAY_EXACT(SATURATING, asc_int322uint16,  2, u16, s32) BELAY_EXACT(SATURATING, asc_int322uint8,  4, u8,  s32)
BELAY_EXACT(SATURATING, asc_int642int32,   2, s32, s64) BELAY_EXACT(SATURATING, asc_uint162uint8, 2, u8,  u16)
BELAY_EXACT(SATURATING, asc_uint322int16,  2, s16, u32) BELAY_EXACT(SATURATING, asc_uint322uint8, 4, u8,  u32)
BELAY_EXACT(SATURATING, asc_uint322uint16, 2, u16, u32)
// clang-format on
#undef BELAY_ROUNDED
#undef BELAY_EXACT
#undef BELAY_SATURATING
#undef BELAY_PLAIN
#undef BELAY_IN_4
#undef BELAY_IN_2
#undef BELAY_IN_1
#undef BELAY_CAST

}  // namespace belay::kernel::c::calls
