#include "../add_scalar/add_scalar.h"

struct DoubleStep {
  // The library's table turns auto-sync on for this operator, so no barrier stands between the two.
  static __aicore__ inline void Compute(const AscendC::LocalTensor<float>& tile, float value, uint32_t count) {
    AddStep::Compute(tile, value, count);
    AddStep::Compute(tile, value, count);
  }
};

extern "C" __global__ __aicore__ void double_add(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(AddScalarTilingData);
  GET_TILING_DATA_WITH_STRUCT(AddScalarTilingData, tilingData, tiling);
  common::ForEachTile<DoubleStep>(x, y, tilingData);
}
