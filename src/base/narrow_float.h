// More of what belay/abi/narrow_float.h declares.
#pragma once

#include "belay/abi/narrow_float.h"

namespace belay::fp {

float largest_narrow(DataType type);

// CAST_HYBRID, which takes its chance from the last bits of the source: a half, or else a float.
uint8_t encode_hifloat8_by_chance(float value, bool was_half);

}  // namespace belay::fp
