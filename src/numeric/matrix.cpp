#include "numeric/matrix.h"

#include <algorithm>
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

// Shuffles work within 16 bytes, so a wider vector turns two squares that lie side by side.
template <typename T, size_t Squares>
HWY_INLINE void transpose_square(uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src, size_t src_pitch_bytes) {
  constexpr size_t kSide = 16 / sizeof(T);
#if BELAY_HAS_VECTOR_ARRAYS
  const hn::FixedTag<T, Squares * kSide> tag;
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
  for (size_t i = 0; i < kSide; ++i) {
    const hn::Full128<T> side;
    const auto row_at = [&](size_t row) { return reinterpret_cast<T*>(dst + row * dst_pitch_bytes); };
    if constexpr (Squares == 1) {
      hn::StoreU(rows[i], side, row_at(i));
    } else {
      hn::StoreU(hn::LowerHalf(side, rows[i]), side, row_at(i));
      hn::StoreU(hn::UpperHalf(side, rows[i]), side, row_at(kSide + i));
    }
  }
#else
  for (size_t row = 0; row < kSide; ++row) {
    for (size_t column = 0; column < Squares * kSide; ++column)
      std::memcpy(dst + column * dst_pitch_bytes + row * sizeof(T), src + row * src_pitch_bytes + column * sizeof(T),
                  sizeof(T));
  }
#endif
}

template <typename T, size_t Squares = (HWY_MAX_BYTES >= 32 ? 2 : 1)>
HWY_INLINE void transpose_squares(uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src, size_t src_pitch_bytes,
                                  size_t rows, size_t columns) {
  constexpr size_t kSide = 16 / sizeof(T);
  if constexpr (Squares > 1) {
    if (columns % (Squares * kSide) != 0)
      return transpose_squares<T, 1>(dst, dst_pitch_bytes, src, src_pitch_bytes, rows, columns);
  }
  for (size_t row = 0; row < rows; row += kSide) {
    for (size_t column = 0; column < columns; column += Squares * kSide) {
      transpose_square<T, Squares>(dst + column * dst_pitch_bytes + row * sizeof(T), dst_pitch_bytes,
                                   src + row * src_pitch_bytes + column * sizeof(T), src_pitch_bytes);
    }
  }
}

#undef BELAY_HAS_VECTOR_ARRAYS

// A tile of sums stays in registers, and leaves a quarter of them for the operands. AVX-512, NEON and SVE have 32
// registers, and AVX2 and SSE4 have 16. A full tile has six rows, and a narrower one has more.
constexpr size_t kTileSums = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) ? 24 : 12;
constexpr size_t kTileVectors = kTileSums / 6;
constexpr size_t kMaxTileRows = 12;

HWY_INLINE void fetch_a_row_of_each(std::span<Upcoming> all) {
  constexpr size_t kLineBytes = 64;
  constexpr size_t kMaxBytes = 1024;  // the processor follows a longer row by itself
  for (Upcoming& upcoming : all) {
    if (upcoming.rows == 0) continue;
    const uintptr_t end = upcoming.address + std::min(upcoming.row_bytes, kMaxBytes);
    for (uintptr_t line = upcoming.address & ~(kLineBytes - 1); line < end; line += kLineBytes)
      __builtin_prefetch(reinterpret_cast<const void*>(line), /*rw=*/0, /*locality=*/2);
    upcoming.address += upcoming.pitch_bytes;
    --upcoming.rows;
  }
}

// The sums are parameters, since an array cannot hold scalable vectors. Sum I is in row I / Vectors.
template <size_t Vectors, size_t... I, typename... Sums>
HWY_INLINE void add_steps(const Panels& panels, float* c, const float* a, const float* b, std::index_sequence<I...>,
                          Sums... sums) {
  const Tag<float> tag;
  const size_t lanes = hn::Lanes(tag);
  const size_t b_pitch = panels.b_pitch;
  for (size_t done = 0; done < panels.depth; done += kPanelColumns, a += panels.a_pitch) {
    const size_t steps = std::min(kPanelColumns, panels.depth - done);
    for (size_t step = 0; step < steps; ++step, b += kPanelColumns) {
      ((sums = hn::MulAdd(splat(a[I / Vectors * kPanelColumns + step]),
                          hn::LoadU(tag, b + offset_in_panels(0, I % Vectors * lanes, b_pitch)), sums)),
       ...);
    }
  }
  const size_t c_pitch = panels.c_pitch;
  (hn::StoreU(sums, tag, c + offset_in_panels(I / Vectors, I % Vectors * lanes, c_pitch)), ...);
}

template <size_t Vectors, size_t... I>
HWY_NOINLINE void multiply_tile(const Panels& panels, size_t row, size_t column, std::index_sequence<I...> indices) {
  const Tag<float> tag;
  fetch_a_row_of_each(panels.upcoming);
  float* c = panels.c + offset_in_panels(row, column, panels.c_pitch);
  add_steps<Vectors>(
      panels, c, panels.a + row * kPanelColumns, panels.b + offset_in_panels(0, column, panels.b_pitch), indices,
      hn::LoadU(tag, c + offset_in_panels(I / Vectors, I % Vectors * hn::Lanes(tag), panels.c_pitch))...);
}

template <size_t Vectors>
void multiply_columns(const Panels& panels, size_t column) {
  constexpr size_t kRows = std::min(kMaxTileRows, kTileSums / Vectors);
  const size_t width = Vectors * hn::Lanes(Tag<float>());
  for (; column + width <= panels.columns; column += width) {
    size_t row = 0;
    // Rows come in sixteens, so tiles of four finish what the full tiles leave without dropping to a thinner one.
    for (; panels.rows - row >= kRows && (panels.rows - row != 8 || kRows == 8); row += kRows)
      multiply_tile<Vectors>(panels, row, column, std::make_index_sequence<kRows * Vectors>());
    for (; panels.rows - row >= 4; row += 4)
      multiply_tile<Vectors>(panels, row, column, std::make_index_sequence<4 * Vectors>());
    for (; row < panels.rows; ++row) multiply_tile<Vectors>(panels, row, column, std::make_index_sequence<Vectors>());
  }
  // Columns come in sixteens, so only vectors that long can leave a rest of three.
  constexpr size_t kLanes = hn::MaxLanes(Tag<float>());
  if constexpr (Vectors * kLanes > kPanelColumns)
    multiply_columns<(kLanes == kPanelColumns ? Vectors - 1 : Vectors / 2)>(panels, column);
}

void multiply_one_by_one(const Panels& panels) {
  for (size_t row = 0; row < panels.rows; ++row) {
    for (size_t step = 0; step < panels.depth; ++step) {
      const float left = panels.a[offset_in_panels(row, step, panels.a_pitch)];
      for (size_t column = 0; column < panels.columns; ++column) {
        float& sum = panels.c[offset_in_panels(row, column, panels.c_pitch)];
        sum = std::fma(left, panels.b[offset_in_panels(step, column, panels.b_pitch)], sum);
      }
    }
  }
}

}  // namespace

void transpose_on_target(size_t lane_bytes, uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src,
                         size_t src_pitch_bytes, size_t rows, size_t columns) {
  if (lane_bytes == 2) return transpose_squares<uint16_t>(dst, dst_pitch_bytes, src, src_pitch_bytes, rows, columns);
  if (lane_bytes == 4) return transpose_squares<uint32_t>(dst, dst_pitch_bytes, src, src_pitch_bytes, rows, columns);
  transpose_squares<uint8_t>(dst, dst_pitch_bytes, src, src_pitch_bytes, rows, columns);
}

void transpose_fractals_on_target(uint8_t* dst, size_t dst_step_bytes, const uint8_t* src, size_t src_step_bytes,
                                  size_t count) {
  constexpr size_t kSide = 16;
  constexpr size_t kRowBytes = kSide * sizeof(uint16_t);
  for (size_t i = 0; i < count; ++i)
    transpose_squares<uint16_t>(dst + i * dst_step_bytes, kRowBytes, src + i * src_step_bytes, kRowBytes, kSide, kSide);
}

void multiply_on_target(const Panels& panels) {
  // Without a fused instruction, MulAdd rounds the product first.
  if (HWY_NATIVE_FMA == 0 && !panels.has_exact_products) return multiply_one_by_one(panels);
  multiply_columns<kTileVectors>(panels, 0);
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(transpose_on_target);
HWY_EXPORT(transpose_fractals_on_target);
HWY_EXPORT(multiply_on_target);

void transpose(size_t lane_bytes, uint8_t* dst, size_t dst_pitch_bytes, const uint8_t* src, size_t src_pitch_bytes,
               size_t rows, size_t columns) {
  HWY_DYNAMIC_DISPATCH(transpose_on_target)(lane_bytes, dst, dst_pitch_bytes, src, src_pitch_bytes, rows, columns);
}

void transpose_fractals(uint8_t* dst, size_t dst_step_bytes, const uint8_t* src, size_t src_step_bytes, size_t count) {
  HWY_DYNAMIC_DISPATCH(transpose_fractals_on_target)(dst, dst_step_bytes, src, src_step_bytes, count);
}

void multiply(const Panels& panels) { HWY_DYNAMIC_DISPATCH(multiply_on_target)(panels); }

}  // namespace belay::numeric
#endif
