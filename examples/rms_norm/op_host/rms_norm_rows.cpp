// RmsNormRows: y = x / sqrt(mean(x * x) + epsilon) * gamma, along the last axis of x.
#include <algorithm>

#include "register/op_def_registry.h"
#include "rms_norm_rows_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
// In elements. A longer row is taken in several tiles.
constexpr int64_t MAX_TILE_LENGTH = 4096;
constexpr int64_t ALIGN_LENGTH = 64;

static int64_t DivideUp(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  const int64_t width = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
  if (x.GetDimNum() == 0 || x.GetDim(x.GetDimNum() - 1) != width || x.GetShapeSize() == 0) {
    return ge::GRAPH_FAILED;
  }
  const int64_t rows = x.GetShapeSize() / width;
  auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
  const int64_t rowsPerCore = DivideUp(rows, platform.GetCoreNumAiv());

  RmsNormRowsTilingData tiling;
  tiling.set_rows(rows);
  tiling.set_width(width);
  tiling.set_rowsPerCore(rowsPerCore);
  tiling.set_tileLength(static_cast<uint32_t>(std::min(DivideUp(width, ALIGN_LENGTH) * ALIGN_LENGTH, MAX_TILE_LENGTH)));
  tiling.set_epsilon(*context->GetAttrs()->GetAttrPointer<float>(0));
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(static_cast<uint32_t>(DivideUp(rows, rowsPerCore)));
  context->GetWorkspaceSizes(1)[0] = 0;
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
class RmsNormRows : public OpDef {
 public:
  explicit RmsNormRows(const char* name) : OpDef(name) {
    this->Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Input("gamma")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Output("y")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-6);
    this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
    this->AICore().SetTiling(optiling::TilingFunc);
    this->AICore().AddConfig("ascend910b");
  }
};

OP_ADD(RmsNormRows);
}  // namespace ops
