#pragma once

#include <cstdint>

struct RowSoftmaxTiling {
  uint64_t rows;
  uint64_t rowsPerCore;
  uint32_t rowsPerTile;
  uint32_t columns;
  uint32_t pitch;  // of a row in UB, in elements
};
