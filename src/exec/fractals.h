// A fractal matrix in memory, as isa/cube.h describes it.
#pragma once

#include "exec/operands.h"

namespace belay::exec {

struct FractalMatrix {
  uint8_t* first;
  uint64_t row_group_pitch_bytes;
  uint64_t column_group_pitch_bytes;
  uint64_t rows;
  uint64_t columns;
  uint32_t bits;  // of an element

  static FractalMatrix of(const Operand& operand, const Memories& memories) {
    return {locate(operand, memories),
            operand.block_stride_bytes,
            operand.repeat_stride_bytes,
            operand.lanes.per_repeat / kFractalRowBytes,
            operand.lanes.repeats * isa::fractal_columns(operand.type),
            size_bits(operand.type)};
  }

  // The 32 bytes of one row in one group of columns.
  uint8_t* piece(uint64_t row, uint64_t column_group) const {
    return first + column_group * column_group_pitch_bytes + row / kFractalRows * row_group_pitch_bytes +
           row % kFractalRows * kFractalRowBytes;
  }

  // The byte that holds an element.
  uint8_t* at(uint64_t row, uint64_t column) const {
    const uint64_t byte = column * bits / 8;
    return piece(row, byte / kFractalRowBytes) + byte % kFractalRowBytes;
  }

  int8_t nibble(uint64_t row, uint64_t column) const {
    return static_cast<int8_t>(static_cast<int8_t>(*at(row, column) << (column % 2 == 0 ? 4 : 0)) >> 4);
  }
};

}  // namespace belay::exec
