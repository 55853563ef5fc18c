// The host's two 16-bit floating-point types. They are other types than the kernel's, with the same bits.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "belay/abi/float16.h"

namespace op {

struct fp16_t : belay::fp::Half {
  using Float16::Float16;
  fp16_t() = default;
  constexpr fp16_t(Float16 value) : Float16(value) {}
};

struct bfloat16 : belay::fp::Bfloat16 {
  using Float16::Float16;
  bfloat16() = default;
  constexpr bfloat16(Float16 value) : Float16(value) {}
};

}  // namespace op
