// PyTorch's own matrix products, in the arithmetic of Belay's cube.
#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "belay/abi/program/tensors.h"
#include "numeric/matrix.h"

namespace belay::tensors {
namespace {

using numeric::kPanelColumns, numeric::offset_in_panels;

// The panels of this many rows and steps stay in the cache.
constexpr uint64_t kBlockSide = 256;

struct Packed {
  Packed(uint64_t row_count, uint64_t column_count)
      : rows(row_count), columns(column_count), values(rows * round_up(columns, kPanelColumns)) {}

  size_t pitch() const { return rows * kPanelColumns; }
  float* at(uint64_t row, uint64_t column) { return &values[offset_in_panels(row, column, pitch())]; }

  // Calls visit(packed, offset by rows, count) for each row of each panel.
  void for_each_run(const auto& visit) {
    for (uint64_t row = 0; row < rows; ++row) {
      for (uint64_t column = 0; column < columns; column += kPanelColumns)
        visit(at(row, column), row * columns + column, std::min(kPanelColumns, columns - column));
    }
  }

  uint64_t rows;
  uint64_t columns;
  std::vector<float> values;
};

Packed packed(const float* matrix, uint64_t rows, uint64_t columns) {
  Packed result(rows, columns);
  result.for_each_run([=](float* run, uint64_t offset, uint64_t count) { std::copy_n(matrix + offset, count, run); });
  return result;
}

}  // namespace

void multiply(float* c, const float* a, const float* b, uint64_t rows, uint64_t depth, uint64_t columns) {
  Packed left = packed(a, rows, depth);
  Packed right = packed(b, depth, columns);
  Packed sums(rows, columns);
  for (uint64_t row = 0; row < rows && columns != 0; row += kBlockSide) {
    for (uint64_t step = 0; step < depth; step += kBlockSide) {
      numeric::multiply({sums.at(row, 0),
                         sums.pitch(),
                         left.at(row, step),
                         left.pitch(),
                         right.at(step, 0),
                         right.pitch(),
                         std::min(kBlockSide, rows - row),
                         round_up(columns, kPanelColumns),
                         std::min(kBlockSide, depth - step),
                         true,
                         {}});
    }
  }
  sums.for_each_run([=](const float* run, uint64_t offset, uint64_t count) { std::copy_n(run, count, c + offset); });
}

}  // namespace belay::tensors
