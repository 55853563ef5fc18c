#include "add_scalar_tiling.h"

#include "../op_kernel/add_scalar_tiling_data.h"
#include "shares.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr uint32_t TILE_LENGTH = 1024;

ge::graphStatus AddScalarTiling(gert::TilingContext* context) {
  const int64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  if (length <= 0) {
    return ge::GRAPH_FAILED;
  }
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  auto* tiling = context->GetTilingData<AddScalarTilingData>();
  tiling->totalLength = length;
  tiling->shareLength = common::ShareLength(length, TILE_LENGTH, platform.GetCoreNumAiv());
  tiling->tileLength = TILE_LENGTH;
  tiling->value = *context->GetAttrs()->GetFloat(0);
  context->SetBlockDim((length + tiling->shareLength - 1) / tiling->shareLength);
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(AddScalar).Tiling(AddScalarTiling);
}  // namespace optiling
