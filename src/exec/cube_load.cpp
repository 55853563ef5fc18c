// What fills L1, L0A, L0B and the bias table.
#include <algorithm>
#include <cstring>

#include "base/arithmetic.h"
#include "exec/fractals.h"
#include "exec/lookahead.h"
#include "numeric/matrix.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

// The source's bytes. Global memory that cannot be borrowed is read into `spare`, where what is outside becomes 0.
const uint8_t* source_bytes(const Operand& src, const Memories& memories, std::vector<uint8_t>& spare) {
  if (src.space != Space::kGlobal) return locate(src, memories);
  if (const uint8_t* borrowed = memories.global->borrow(src.address, src.reach_bytes())) return borrowed;
  spare.resize(src.reach_bytes());
  memories.global->read(src.address, spare.data(), spare.size());
  return spare.data();
}

// ND to NZ, the commonest copy: each row of the source goes out in pieces of 32 bytes.
void scatter_row(uint8_t* dst, uint64_t dst_block_pitch_bytes, const uint8_t* src, uint64_t bytes) {
  for (; bytes >= kFractalRowBytes; bytes -= kFractalRowBytes, src += kFractalRowBytes, dst += dst_block_pitch_bytes)
    std::memcpy(dst, src, kFractalRowBytes);
  if (bytes == 0) return;
  std::memcpy(dst, src, bytes);
  std::memset(dst + bytes, 0, kFractalRowBytes - bytes);
}

void transpose(const FractalMatrix& dst, const FractalMatrix& src) {
  const uint64_t rows = std::min(src.rows, dst.columns);
  const uint64_t columns = std::min(src.columns, dst.rows);
  if (src.bits == 4) {
    for (uint64_t row = 0; row < rows; row += 2) {
      for (uint64_t column = 0; column < columns; ++column)
        *dst.at(column, row) =
            static_cast<uint8_t>((src.nibble(row, column) & 0xF) | (src.nibble(row + 1, column) & 0xF) << 4);
    }
    return;
  }
  if (src.bits == 16) {
    for (uint64_t column = 0; column < columns; column += kFractalRows) {
      numeric::transpose_fractals(dst.at(column, 0), dst.column_group_pitch_bytes, src.at(0, column),
                                  src.row_group_pitch_bytes, divide_up(rows, kFractalRows));
    }
    return;
  }
  // The largest square that lies inside one fractal on both sides.
  const uint64_t side = std::min<uint64_t>(kFractalRows, 8 * kFractalRowBytes / src.bits);
  for (uint64_t column = 0; column < columns; column += side) {
    for (uint64_t row = 0; row < rows; row += side)
      numeric::transpose(src.bits / 8, dst.at(column, row), kFractalRowBytes, src.at(row, column), kFractalRowBytes,
                         side, side);
  }
}

// One tap of one group of channels, for every row.
void unfold_tap(const FractalMatrix& dst, uint64_t column, const uint8_t* plane, uint64_t pixel_bytes, int64_t tap,
                const isa::Window& window, const uint8_t* padding) {
  const auto& [height, width] = std::tie(window.height, window.width);
  const auto first_row = static_cast<int64_t>(window.first_row);
  const int64_t left = width.first + tap % width.taps * width.dilation;
  int64_t y = height.first + tap / width.taps * height.dilation + first_row / window.positions_per_row * height.stride;
  int64_t position = first_row % window.positions_per_row;
  const uint64_t column_bytes = column * dst.bits / 8;
  for (uint64_t row = 0; row < window.rows; ++row) {
    const int64_t x = left + position * width.stride;
    const bool is_inside = y >= 0 && y < height.length && x >= 0 && x < width.length;
    const uint8_t* pixel = is_inside ? plane + (y * width.length + x) * pixel_bytes : padding;
    uint8_t* to = dst.piece(row, column_bytes / kFractalRowBytes) + column_bytes % kFractalRowBytes;
    if (pixel_bytes == kFractalRowBytes) {
      std::memcpy(to, pixel, kFractalRowBytes);
    } else {
      std::memcpy(to, pixel, pixel_bytes);
    }
    if (++position == window.positions_per_row) {
      position = 0;
      y += height.stride;
    }
  }
}

// `image` is where the first group of channels that the columns reach starts.
void unfold(const FractalMatrix& dst, const uint8_t* image, const isa::Window& window, uint64_t padding_value) {
  uint8_t padding[kFractalRowBytes];
  const uint64_t lane_bytes = divide_up(dst.bits, 8);
  numeric::fill(lane_bytes, padding, dst.bits == 4 ? padding_value % 16 * 0x11 : padding_value,
                sizeof(padding) / lane_bytes);
  const uint64_t c0 = 8 * kFractalRowBytes / dst.bits;
  const uint64_t group_columns = c0 * window.height.taps * window.width.taps;
  const uint64_t first_group = window.first_column / group_columns;
  for (uint64_t column = 0; column < window.columns;) {
    const uint64_t group = (window.first_column + column) / group_columns;
    // A last group with fewer channels is packed, in the image and in the result.
    const uint64_t channels = std::min(c0, window.channels - group * c0);
    const auto tap = static_cast<int64_t>((window.first_column + column) % group_columns / channels);
    unfold_tap(dst, column, image + (group - first_group) * window.group_pitch_bytes, channels * dst.bits / 8, tap,
               window, padding);
    column += channels;
  }
}

}  // namespace

void execute_unfold(const Instruction& instruction, const Memories& memories) {
  const FractalMatrix dst = FractalMatrix::of(instruction.outputs[0], memories);
  const uint8_t* image = locate(instruction.inputs[0], memories);
  std::vector<uint8_t> joined;
  if (instruction.inputs.size() > 1) {
    for (const Operand& part : instruction.inputs) {
      const uint8_t* bytes = locate(part, memories);
      joined.insert(joined.end(), bytes, bytes + part.lanes.per_repeat);
    }
    image = joined.data();
  }
  const isa::Window& window = *instruction.window;
  if (!window.transposes) return unfold(dst, image, window, instruction.padding_value);
  const uint64_t rows = round_up(window.rows, kFractalRows);
  const uint64_t groups = divide_up(window.columns * dst.bits, 8 * kFractalRowBytes);
  std::vector<uint8_t> bytes(rows * groups * kFractalRowBytes, kUndefinedByte);
  const FractalMatrix upright{
      bytes.data(), isa::kFractalBytes, rows * kFractalRowBytes, rows, groups * 8 * kFractalRowBytes / dst.bits,
      dst.bits};
  unfold(upright, image, window, instruction.padding_value);
  transpose(dst, upright);
}

void copy_blocks(const Instruction& instruction, const Memories& memories) {
  const Operand& dst = instruction.outputs[0];
  const Operand& src = instruction.inputs[0];
  // Far enough ahead to hide a miss in the host's caches.
  constexpr uint64_t kRowsAhead = 8;
  constexpr uint64_t kHostLineBytes = 64;
  std::vector<uint8_t> spare;
  const uint8_t* from = source_bytes(src, memories, spare);
  uint8_t* to = locate(dst, memories);
  if (src.space == Space::kGlobal) Lookahead::of_this_thread().note_load(instruction, to, from);
  const uint64_t bytes = src.lanes.per_repeat;
  const bool scatters = dst.block_lanes() == kFractalRowBytes && src.block_lanes() >= bytes;
  const uint64_t piece_bytes = std::min({bytes, src.block_lanes(), dst.block_lanes()});
  for (uint64_t row = 0; row < src.lanes.repeats; ++row) {
    if (scatters) {
      for (uint64_t at = 0; at < bytes; at += kHostLineBytes)
        __builtin_prefetch(from + (row + kRowsAhead) * src.repeat_stride_bytes + at);
      scatter_row(to + row * dst.repeat_stride_bytes, dst.block_stride_bytes, from + row * src.repeat_stride_bytes,
                  bytes);
      continue;
    }
    uint64_t at = 0;
    for (; at < bytes; at += piece_bytes)
      std::memmove(to + dst.offset_bits(row, at) / 8, from + src.offset_bits(row, at) / 8, piece_bytes);
    for (; at < dst.lanes.per_repeat; ++at) to[dst.offset_bits(row, at) / 8] = 0;
  }
}

void fill_rows(const Instruction& instruction, const Memories& memories) {
  const Operand& dst = instruction.outputs[0];
  const uint64_t lane_bytes = size_bytes(dst.type);
  for (uint64_t row = 0; row < dst.lanes.repeats; ++row) {
    numeric::fill(lane_bytes, locate(dst, memories) + row * dst.repeat_stride_bytes, instruction.padding_value,
                  dst.lanes.per_repeat / lane_bytes);
  }
}

void widen(const Instruction& instruction, const Memories& memories) {
  const Operand& dst = instruction.outputs[0];
  numeric::convert(dst.type, locate(dst, memories), instruction.inputs[0].type, locate(instruction.inputs[0], memories),
                   dst.lanes.per_repeat / sizeof(float));
}

void transpose_fractals(const Instruction& instruction, const Memories& memories) {
  transpose(FractalMatrix::of(instruction.outputs[0], memories), FractalMatrix::of(instruction.inputs[0], memories));
}

}  // namespace belay::exec
