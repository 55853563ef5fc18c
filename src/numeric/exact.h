// Functions that no instruction of the chip has. They are computed in double precision, from the operations that
// IEEE 754 fixes, so every target gives the same bits. Their errors, below 1e-11, vanish in the rounding to float32.
#pragma once

#include <cstddef>
#include <cstdint>

namespace belay::numeric {

enum class Exact : uint8_t { kSin, kCos, kTan, kAsin, kAtan, kErf, kErfc };

void evaluate(Exact function, float* dst, const float* src, size_t count);

}  // namespace belay::numeric
