#pragma once

#include "../common/tiles.h"
#include "add_scalar_tiling_data.h"

struct AddStep {
  static __aicore__ inline void Compute(const AscendC::LocalTensor<float>& tile, float value, uint32_t count) {
    AscendC::Adds(tile, tile, value, count);
  }
};
