// HeadSum: total = the sum of the first `length` elements of x.
#include "head_sum_tiling.h"
#include "register/op_def_registry.h"

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = gert::Shape{1};
  return ge::GRAPH_SUCCESS;
}

class HeadSum : public OpDef {
 public:
  explicit HeadSum(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("length")
        .ParamType(REQUIRED)
        .DataType({ge::DT_INT64})
        .Format({ge::FORMAT_ND})
        .ValueDepend(OPTIONAL, DependScope::TILING);
    Output("total").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    SetInferShape(InferShape);
    AICore().SetTiling(optiling::HeadSumTiling).AddConfig("ascend910b");
  }
};

OP_ADD(HeadSum);
}  // namespace ops
