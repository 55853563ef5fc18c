// The named values of SIMT code.
#pragma once

#include "basic_api/builtins.h"

#define ASCRT_INF_BF16 (bfloat16_t::from_bits(0x7F80))
#define ASCRT_MAX_NORMAL_BF16 (bfloat16_t::from_bits(0x7F7F))
#define ASCRT_MIN_DENORM_BF16 (bfloat16_t::from_bits(0x0001))
#define ASCRT_NAN_BF16 (bfloat16_t::from_bits(0x7FFF))
#define ASCRT_NEG_ZERO_BF16 (bfloat16_t::from_bits(0x8000))
#define ASCRT_ONE_BF16 (bfloat16_t::from_bits(0x3F80))
#define ASCRT_ZERO_BF16 (bfloat16_t::from_bits(0))

#define ASCRT_MIN_NORMAL_BF16 (bfloat16_t::from_bits(0x0080))
#define ASCRT_INF_FP16 (half::from_bits(0x7C00))
#define ASCRT_MAX_NORMAL_FP16 (half::from_bits(0x7BFF))
#define ASCRT_MIN_DENORM_FP16 (half::from_bits(0x0001))
#define ASCRT_NAN_FP16 (half::from_bits(0x7FFF))
#define ASCRT_NEG_ZERO_FP16 (half::from_bits(0x8000))
#define ASCRT_ONE_FP16 (half::from_bits(0x3C00))
#define ASCRT_ZERO_FP16 (half::from_bits(0))

#define ASCRT_INF_U 0x7F800000U
#define ASCRT_INT32_INF_S 0x7F800000
#define ASCRT_INF_F (__builtin_inff())
#define ASCRT_NAN_F (__builtin_nanf(""))
#define ASCRT_MIN_DENORM_F 0x1p-149F
#define ASCRT_MAX_NORMAL_F 0x1.FFFFFEp127F
#define ASCRT_NORM_HUGE_F ASCRT_MAX_NORMAL_F
#define ASCRT_NEG_ZERO_F (-0.0F)
#define ASCRT_ZERO_F 0.0F
#define ASCRT_ONE_F 1.0F
#define ASCRT_SQRT_HALF_F 0.707106781F
#define ASCRT_SQRT_HALF_HI_F ASCRT_SQRT_HALF_F
#define ASCRT_SQRT_HALF_LO_F 1.21016175e-8F
#define ASCRT_SQRT_TWO_F 1.414213562F
#define ASCRT_THIRD_F 0.333333333F
#define ASCRT_PIO4_F 0.785398163F
#define ASCRT_PIO2_F 1.570796327F
#define ASCRT_3PIO4_F 2.356194490F
#define ASCRT_2_OVER_PI_F 0.636619772F
#define ASCRT_SQRT_2_OVER_PI_F 0.797884561F
#define ASCRT_PI_F 3.141592654F
#define ASCRT_L2E_F 1.442695041F
#define ASCRT_L2T_F 3.321928095F
#define ASCRT_LG2_F 0.301029996F
#define ASCRT_LGE_F 0.434294482F
#define ASCRT_LN2_F 0.693147181F
#define ASCRT_LNT_F 2.302585093F
#define ASCRT_LNPI_F 1.144729886F
#define ASCRT_TWO_TO_M126_F 0x1p-126F
#define ASCRT_TWO_TO_126_F 0x1p126F
#define ASCRT_TWO_TO_23_F 0x1p23F
#define ASCRT_TWO_TO_24_F 0x1p24F
#define ASCRT_TWO_TO_31_F 0x1p31F
#define ASCRT_TWO_TO_32_F 0x1p32F
#define ASCRT_REMQUO_BITS_F 3
#define ASCRT_REMQUO_MASK_F 7
#define ASCRT_TRIG_PLOSS_F 105615.0F
#define ASCRT_MIN_VAL_S INT32_MIN
#define ASCRT_MAX_VAL_S INT32_MAX

// Spelt as <math.h> has them, which may come later.
#ifndef NAN
// clang-format off
#define NAN (__builtin_nanf (""))
#define INFINITY (__builtin_inff ())
// clang-format on
#endif
