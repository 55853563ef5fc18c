// The SoftMax family's tiling, which kernels may also compute, at compile time.
#pragma once

#include <cstdint>

namespace belay::library {

// Splits the rows into passes of at most `rows_that_fit`, and at least one. Passes of more than a basic block hold
// whole basic blocks.
template <typename Tiling>
constexpr Tiling softmax_tiling(uint32_t rows, uint32_t columns, uint32_t statistic_bytes, uint64_t rows_that_fit) {
  constexpr uint32_t kBasicRows = 8;
  const uint32_t block = statistic_bytes == 0 ? 0 : 32 / statistic_bytes;
  uint32_t pass = rows_that_fit < rows ? static_cast<uint32_t>(rows_that_fit) : rows;
  if (pass > kBasicRows && pass < rows) pass -= pass % kBasicRows;
  if (pass == 0) pass = 1;
  const uint32_t tail = rows % pass;
  return {rows,        columns, rows * columns,  // the source
          rows,        block,   rows * block,    // a statistic
          pass,        columns, pass * columns,  // one pass of the source
          pass,        block,   pass * block,    // one pass of a statistic
          rows / pass, tail,    tail * columns, tail * block};
}

// The scratch that SoftmaxFlashV2 needs for each row on the 910B: a float copy of a half row, and the statistics.
constexpr uint64_t flash_v2_row_bytes(uint64_t columns, uint64_t data_bytes, uint64_t statistic_bytes,
                                      bool is_basic_block) {
  const uint64_t block = statistic_bytes == 2 ? 16 : 8;
  const uint64_t copy = data_bytes == 2 ? columns : 0;
  if (is_basic_block) return 4 * (copy + block + (columns == 1024 ? 128 : 64));
  return 4 * (copy + (data_bytes == 2 ? 2 * block : block) + 64);
}

}  // namespace belay::library
