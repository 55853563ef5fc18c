// The inner loops of the cube: transposition, and the product of packed panels.
#pragma once

#include <cstddef>
#include <cstdint>

namespace belay::numeric {

// dst[column][row] = src[row][column], for lanes of 1, 2 or 4 bytes. Both sides are multiples of 16 bytes.
void transpose(size_t lane_bytes, uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src, size_t src_pitch_bytes,
               size_t rows, size_t columns);

constexpr size_t kPanelColumns = 16;

// c[rows][16] += a[rows][depth] * b[depth][16]. Each element gets one fused multiply-add for each step of `depth`, in
// order, so every SIMD target gives the same bits, apart from which NaN it passes on.
void multiply_panel(float* c, const float* a, size_t a_pitch, const float* b, size_t rows, size_t depth);

}  // namespace belay::numeric
