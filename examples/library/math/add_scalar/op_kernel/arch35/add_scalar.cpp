// The build chooses this file for the Ascend 950.
#include "../add_scalar.h"

extern "C" __global__ __aicore__ void add_scalar(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(AddScalarTilingData);
  GET_TILING_DATA_WITH_STRUCT(AddScalarTilingData, tilingData, tiling);
  common::ForEachTile<AddStep>(x, y, tilingData);
}
