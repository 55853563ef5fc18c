// ScaleAdd: z = x * alpha + y, element by element, float32.
#include <algorithm>

#include "register/op_def_registry.h"
#include "scale_add_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr uint64_t QUEUE_COUNT = 3;
constexpr uint64_t BUFFERS_PER_QUEUE = 2;
constexpr uint64_t FLOATS_PER_BLOCK = 8;
constexpr uint64_t MIN_CORE_LENGTH = 1024;
constexpr uint64_t UB_HEADROOM = 8192;

static uint64_t DivideUp(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const int64_t xLength = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  const int64_t yLength = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
  const float* alpha = context->GetAttrs()->GetAttrPointer<float>(0);
  if (xLength < 0 || xLength != yLength || alpha == nullptr) {
    return ge::GRAPH_FAILED;
  }

  auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
  const uint64_t coreCount = platform.GetCoreNumAiv();
  uint64_t ubSize = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubSize);
  if (coreCount == 0 || ubSize < 2 * UB_HEADROOM) {
    return ge::GRAPH_FAILED;
  }

  const uint64_t totalLength = static_cast<uint64_t>(xLength);
  const uint64_t share = std::max(DivideUp(totalLength, coreCount), MIN_CORE_LENGTH);
  const uint64_t coreLength = DivideUp(share, FLOATS_PER_BLOCK) * FLOATS_PER_BLOCK;
  const uint64_t usedCores = std::max<uint64_t>(DivideUp(totalLength, coreLength), 1);

  const uint64_t bytesPerElement = QUEUE_COUNT * BUFFERS_PER_QUEUE * sizeof(float);
  const uint64_t ubLength = (ubSize - UB_HEADROOM) / bytesPerElement / FLOATS_PER_BLOCK * FLOATS_PER_BLOCK;
  const uint32_t tileLength = static_cast<uint32_t>(std::min(coreLength, ubLength));

  ScaleAddTilingData tiling;
  tiling.set_totalLength(totalLength);
  tiling.set_coreLength(coreLength);
  tiling.set_tileLength(tileLength);
  tiling.set_alpha(*alpha);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());

  context->SetBlockDim(static_cast<uint32_t>(usedCores));
  context->SetTilingKey(1);
  size_t* workspaceSizes = context->GetWorkspaceSizes(1);
  workspaceSizes[0] = platform.GetLibApiWorkSpaceSize();
  return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return GRAPH_SUCCESS;
}

static graphStatus InferDataType(gert::InferDataTypeContext* context) {
  context->SetOutputDataType(0, context->GetInputDataType(0));
  return GRAPH_SUCCESS;
}
}  // namespace ge

namespace ops {
class ScaleAdd : public OpDef {
 public:
  explicit ScaleAdd(const char* name) : OpDef(name) {
    this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    this->Input("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    this->Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    this->Attr("alpha").AttrType(OPTIONAL).Float(2.0f);
    this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
    this->AICore().SetTiling(optiling::TilingFunc);
    this->AICore().AddConfig("ascend910b");
  }
};

OP_ADD(ScaleAdd);
}  // namespace ops
