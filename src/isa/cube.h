// What the cube's instructions carry beside their operands.
//
// A fractal is 16 rows of 32 bytes. A fractal matrix is an operand whose repeats are its groups of columns and whose
// blocks are its groups of rows, so NZ and ZZ differ only in their strides. L0B holds B transposed, as N rows of K.
// C is an operand whose repeats are groups of 16 columns, each with all its rows.
#pragma once

#include <cstdint>

#include "base/data_type.h"

namespace belay::isa {

constexpr uint32_t kFractalRows = 16;
constexpr uint32_t kFractalRowBytes = 32;
constexpr uint32_t kFractalBytes = kFractalRows * kFractalRowBytes;
constexpr uint32_t kResultColumns = 16;
constexpr uint32_t kResultRowBytes = kResultColumns * 4;

// A microscaled product has a scale for each 32 elements along K. A fractal of scales is 16 rows of two, and those of
// one group of rows lie side by side. They start at a sixteenth of their operand's address.
constexpr uint32_t kScaledElements = 32;
constexpr uint32_t kPairedElements = 2 * kScaledElements;
constexpr uint32_t kScaleFractalBytes = 2 * kFractalRows;
constexpr uint32_t kBytesPerScaleByte = 16;

// The elements in a fractal's row: C0.
constexpr uint32_t fractal_columns(DataType type) { return 8 * kFractalRowBytes / size_bits(type); }

struct WindowAxis {
  int64_t length = 0;  // of the image
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t first = 0;  // where the first window starts: minus the padding
};

// Image to columns. Each position of the window makes a row, whose columns run over the groups of channels, then the
// window's height and width, then the channels of a group.
struct Window {
  WindowAxis height;
  WindowAxis width;
  int64_t positions_per_row = 0;
  uint64_t channels = 0;
  uint64_t group_pitch_bytes = 0;  // between the image's groups of channels
  uint64_t first_row = 0;
  uint64_t rows = 0;
  uint64_t first_column = 0;
  uint64_t columns = 0;
  bool transposes = false;
  // If not 0, L1 up to here is a ring, and the image runs on at its start.
  uint64_t ring_bytes = 0;
};

struct Product {
  enum class Start : uint8_t { kZero, kResult, kBias };
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;
  Start start = Start::kZero;
  bool is_sparse = false;
  bool is_microscaled = false;
  uint8_t hf32_dropped_bits = 0;  // of a float32 operand's mantissa
  bool hf32_ties_away = false;
  bool is_librarys = false;  // Matmul and the convolution order their own products
};

struct WriteOut {
  // A repeat of the destination is a row of C, a column of it, or all rows of `group_columns` columns.
  enum class Order : uint8_t { kRows, kColumns, kGroups };
  uint32_t rows = 0;
  uint32_t columns = 0;
  Order order = Order::kRows;
  uint32_t group_columns = kResultColumns;
  bool relu = false;
  bool rounds_by_chance = false;  // to hifloat8
  bool may_shift = false;         // a scale's bits 32 to 36 can shift an integer first
};

}  // namespace belay::isa
