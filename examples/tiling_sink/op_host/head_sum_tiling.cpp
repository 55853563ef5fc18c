// The tiling of HeadSum depends on the value of `length`. It has a file of its own, so that it can sink to the device.
#include "head_sum_tiling.h"

#include "register/device_op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr int64_t MIN_CORE_LENGTH = 1024;
constexpr int64_t VECTOR_CORES_PER_BLOCK = 2;
constexpr int64_t PARTIAL_SUM_BYTES = 32;

static int64_t DivideUp(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

ge::graphStatus HeadSumTiling(gert::TilingContext* context) {
  // At graph compile time there is no value. The whole of x needs the most workspace, so that stands in for it.
  const int64_t total = context->GetInputTensor(0)->GetShapeSize();
  const auto* value = context->GetInputTensor(1)->GetData<int64_t>();
  const int64_t length = value == nullptr ? total : *value;
  if (length < 0 || length > total) return ge::GRAPH_FAILED;

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const int64_t wantedBlocks = DivideUp(length, MIN_CORE_LENGTH * VECTOR_CORES_PER_BLOCK);
  const int64_t blocks = std::max<int64_t>(1, std::min<int64_t>(wantedBlocks, platform.GetCoreNumAic()));
  const int64_t cores = blocks * VECTOR_CORES_PER_BLOCK;

  HeadSumTilingData tiling;
  tiling.set_length(length);
  tiling.set_coreLength(DivideUp(length, cores));
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(blocks);
  context->SetScheduleMode(1);
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + cores * PARTIAL_SUM_BYTES;
  return ge::GRAPH_SUCCESS;
}

DEVICE_IMPL_OP_OPTILING(HeadSum).Tiling(HeadSumTiling);
}  // namespace optiling
