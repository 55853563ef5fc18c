#ifndef ALL_REDUCE_ADD_TILING_H
#define ALL_REDUCE_ADD_TILING_H

#include <cstdint>

#include "kernel_tiling/kernel_tiling.h"

constexpr uint32_t TILE_LENGTH = 4096;

// HCCL's two structs come first.
struct AllReduceAddTilingData {
  Mc2InitTiling group;
  Mc2CcTiling task;
  uint64_t length;
};

#endif  // ALL_REDUCE_ADD_TILING_H
