#include "numeric/matrix.h"

#include <cmath>
#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/matrix.cpp"
#include <hwy/foreach_target.h>

#include "numeric/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {
namespace {

// Scalable vectors cannot be kept in arrays.
#define BELAY_HAS_VECTOR_ARRAYS \
  (HWY_TARGET != HWY_SCALAR && !HWY_HAVE_SCALABLE && !HWY_ARCH_ARM_A64) || HWY_TARGET == HWY_NEON

template <typename T>
HWY_INLINE void transpose_square(uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src, size_t src_pitch_bytes) {
  constexpr size_t kSide = 16 / sizeof(T);
#if BELAY_HAS_VECTOR_ARRAYS
  const hn::Full128<T> tag;
  hn::Vec<decltype(tag)> rows[kSide];
  hn::Vec<decltype(tag)> mixed[kSide];
#pragma GCC unroll 16
  for (size_t i = 0; i < kSide; ++i) rows[i] = hn::LoadU(tag, reinterpret_cast<const T*>(src + i * src_pitch_bytes));
    // Each perfect shuffle moves one bit of the row number into the column number.
#pragma GCC unroll 4
  for (size_t done = 1; done < kSide; done *= 2) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(tag, rows[i], rows[i + kSide / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + kSide / 2]);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kSide; ++i) rows[i] = mixed[i];
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < kSide; ++i) hn::StoreU(rows[i], tag, reinterpret_cast<T*>(dst + i * dst_pitch_bytes));
#else
  for (size_t row = 0; row < kSide; ++row) {
    for (size_t column = 0; column < kSide; ++column)
      std::memcpy(dst + column * dst_pitch_bytes + row * sizeof(T), src + row * src_pitch_bytes + column * sizeof(T),
                  sizeof(T));
  }
#endif
}

template <typename T>
void transpose_squares(uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src, size_t src_pitch_bytes, size_t rows,
                       size_t columns) {
  constexpr size_t kSide = 16 / sizeof(T);
  for (size_t row = 0; row < rows; row += kSide) {
    for (size_t column = 0; column < columns; column += kSide) {
      transpose_square<T>(dst + column * dst_pitch_bytes + row * sizeof(T), dst_pitch_bytes,
                          src + row * src_pitch_bytes + column * sizeof(T), src_pitch_bytes);
    }
  }
}

#if HWY_NATIVE_FMA && (BELAY_HAS_VECTOR_ARRAYS)

constexpr size_t kLanes = hn::MaxLanes(Tag<float>());
constexpr size_t kVectorsPerRow = kPanelColumns / kLanes;
// Twelve sums hide the latency of two multipliers, and leave registers for the operands.
constexpr size_t kTileRows = kVectorsPerRow == 1 ? 12 : 6;

template <size_t Rows>
HWY_INLINE void multiply_tile(float* c, const float* a, size_t a_pitch, const float* b, size_t depth) {
  const Tag<float> tag;
  Floats sums[Rows * kVectorsPerRow];
#pragma GCC unroll 24
  for (size_t i = 0; i < Rows * kVectorsPerRow; ++i) sums[i] = hn::LoadU(tag, c + i * kLanes);
#pragma GCC unroll 4
  for (size_t step = 0; step < depth; ++step) {
    Floats right[kVectorsPerRow];
#pragma GCC unroll 4
    for (size_t i = 0; i < kVectorsPerRow; ++i) right[i] = hn::LoadU(tag, b + step * kPanelColumns + i * kLanes);
#pragma GCC unroll 12
    for (size_t row = 0; row < Rows; ++row) {
      const Floats left = splat(a[row * a_pitch + step]);
#pragma GCC unroll 4
      for (size_t i = 0; i < kVectorsPerRow; ++i)
        sums[row * kVectorsPerRow + i] = hn::MulAdd(left, right[i], sums[row * kVectorsPerRow + i]);
    }
  }
#pragma GCC unroll 24
  for (size_t i = 0; i < Rows * kVectorsPerRow; ++i) hn::StoreU(sums[i], tag, c + i * kLanes);
}

#else

constexpr size_t kTileRows = 6;

template <size_t Rows>
HWY_INLINE void multiply_tile(float* c, const float* a, size_t a_pitch, const float* b, size_t depth) {
  for (size_t row = 0; row < Rows; ++row) {
    for (size_t step = 0; step < depth; ++step) {
      for (size_t column = 0; column < kPanelColumns; ++column) {
        float& sum = c[row * kPanelColumns + column];
        sum = std::fma(a[row * a_pitch + step], b[step * kPanelColumns + column], sum);
      }
    }
  }
}

#endif
#undef BELAY_HAS_VECTOR_ARRAYS

}  // namespace

void transpose_on_target(size_t lane_bytes, uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src,
                         size_t src_pitch_bytes, size_t rows, size_t columns) {
  if (lane_bytes == 2) return transpose_squares<uint16_t>(dst, dst_pitch_bytes, src, src_pitch_bytes, rows, columns);
  if (lane_bytes == 4) return transpose_squares<uint32_t>(dst, dst_pitch_bytes, src, src_pitch_bytes, rows, columns);
  transpose_squares<uint8_t>(dst, dst_pitch_bytes, src, src_pitch_bytes, rows, columns);
}

void multiply_on_target(float* c, const float* a, size_t a_pitch, const float* b, size_t rows, size_t depth) {
  size_t row = 0;
  // Rows come in sixteens, so tiles of four finish what the full tiles leave without dropping to a thinner one.
  while (rows - row >= kTileRows && (rows - row != 8 || kTileRows > 8)) {
    multiply_tile<kTileRows>(c + row * kPanelColumns, a + row * a_pitch, a_pitch, b, depth);
    row += kTileRows;
  }
  for (; rows - row >= 4; row += 4) multiply_tile<4>(c + row * kPanelColumns, a + row * a_pitch, a_pitch, b, depth);
  for (; row < rows; ++row) multiply_tile<1>(c + row * kPanelColumns, a + row * a_pitch, a_pitch, b, depth);
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(transpose_on_target);
HWY_EXPORT(multiply_on_target);

void transpose(size_t lane_bytes, uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src, size_t src_pitch_bytes,
               size_t rows, size_t columns) {
  HWY_DYNAMIC_DISPATCH(transpose_on_target)(lane_bytes, dst, dst_pitch_bytes, src, src_pitch_bytes, rows, columns);
}

void multiply_panel(float* c, const float* a, size_t a_pitch, const float* b, size_t rows, size_t depth) {
  HWY_DYNAMIC_DISPATCH(multiply_on_target)(c, a, a_pitch, b, rows, depth);
}

}  // namespace belay::numeric
#endif
