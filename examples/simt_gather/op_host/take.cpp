// Take: y[i] = x[index[i]].
#include <algorithm>

#include "../op_kernel/take_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {
ge::graphStatus Tile(gert::TilingContext* context) {
  const int64_t count = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
  if (count > INT32_MAX) return ge::GRAPH_FAILED;
  context->GetTilingData<TakeTiling>()->count = count;
  const int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  context->SetBlockDim(std::clamp<int64_t>((count + THREADS - 1) / THREADS, 1, cores));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(1);
  return ge::GRAPH_SUCCESS;
}
}  // namespace

namespace ops {
class Take : public OpDef {
 public:
  explicit Take(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("index").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    SetInferShape(InferShape);
    AICore().SetTiling(Tile).AddConfig("ascend950");
  }
};

OP_ADD(Take);
}  // namespace ops
