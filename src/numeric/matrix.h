// The inner loops of the cube: transposition, and the product of packed panels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace belay::numeric {

// dst[column][row] = src[row][column], for lanes of 1, 2 or 4 bytes. Both sides are multiples of 16 bytes.
void transpose(size_t lane_bytes, uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src, size_t src_pitch_bytes,
               size_t rows, size_t columns);

// The same for each of `count` unbroken squares of 16 x 16 lanes of 2 bytes.
void transpose_fractals(uint8_t* dst, size_t dst_step_bytes, const uint8_t* src, size_t src_step_bytes, size_t count);

constexpr size_t kPanelColumns = 16;

// A packed matrix is cut into panels of 16 columns. Each holds all its rows, and the next starts `pitch` elements
// later.
constexpr size_t offset_in_panels(size_t row, size_t column, size_t pitch) {
  return column / kPanelColumns * pitch + row * kPanelColumns + column % kPanelColumns;
}

// Rows that will be read soon. The address need not be valid.
struct Upcoming {
  uintptr_t address;
  size_t pitch_bytes;
  size_t row_bytes;
  size_t rows;
};

// c[rows][columns], a[rows][depth] and b[depth][columns], all packed.
struct Panels {
  float* c;
  size_t c_pitch;
  const float* a;
  size_t a_pitch;
  const float* b;
  size_t b_pitch;
  size_t rows;
  size_t columns;  // a multiple of 16
  size_t depth;
  bool has_exact_products;       // float32 holds each one, as it does for two halves
  std::span<Upcoming> upcoming;  // fetched into the cache meanwhile, and counted down
};

// c += a * b. Each element gets one fused multiply-add for each step of `depth`, in order, so every SIMD target gives
// the same bits, apart from which NaN it passes on.
void multiply(const Panels& panels);

}  // namespace belay::numeric
