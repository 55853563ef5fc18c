// RowStyles: the ways in which real kernels spend their time, one for each value of `style`.
// x and y are float32 or float16 [rows, 512], and rows is a multiple of 8.
#include "register/op_def_registry.h"
#include "row_styles_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr int64_t ROW_LENGTH = 512;
constexpr int64_t ROWS_PER_TILE = 8;
constexpr uint32_t SCRATCH_BYTES = 80 * 1024;

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape.GetDimNum() != 2 || shape.GetDim(1) != ROW_LENGTH || shape.GetDim(0) % ROWS_PER_TILE != 0) {
    return ge::GRAPH_FAILED;
  }
  RowStylesTilingData tiling;
  tiling.set_tileCount(static_cast<uint32_t>(shape.GetDim(0) / ROWS_PER_TILE));
  tiling.set_scratchBytes(SCRATCH_BYTES);
  const uint32_t elementBytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  AscendC::SoftMaxTilingFunc(ge::Shape({ROWS_PER_TILE, ROW_LENGTH}), elementBytes, SCRATCH_BYTES, tiling.softmax);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());

  context->SetBlockDim(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv());
  context->SetTilingKey(*context->GetAttrs()->GetAttrPointer<int64_t>(0));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return GRAPH_SUCCESS;
}
}  // namespace ge

namespace ops {
class RowStyles : public OpDef {
 public:
  explicit RowStyles(const char* name) : OpDef(name) {
    this->Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Output("y")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Attr("style").AttrType(REQUIRED).Int();
    this->SetInferShape(ge::InferShape);
    this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
  }
};

OP_ADD(RowStyles);
}  // namespace ops
