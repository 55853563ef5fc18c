// CountPositive: length = how many elements of scores are above zero. It writes the value that tiles HeadSum.
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(CountPositiveTilingData)
TILING_DATA_FIELD_DEF(uint64_t, total);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(CountPositive, CountPositiveTilingData)

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  CountPositiveTilingData tiling;
  tiling.set_total(context->GetInputTensor(0)->GetShapeSize());
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(1);
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = gert::Shape{1};
  return ge::GRAPH_SUCCESS;
}

class CountPositive : public OpDef {
 public:
  explicit CountPositive(const char* name) : OpDef(name) {
    Input("scores").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("length").ParamType(REQUIRED).DataType({ge::DT_INT64}).Format({ge::FORMAT_ND});
    SetInferShape(InferShape);
    AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
  }
};

OP_ADD(CountPositive);
}  // namespace ops
