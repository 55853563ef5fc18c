// AllReduceAdd: every rank gets the sum of x + y over all ranks, in float32.
#include <algorithm>

#include "../op_kernel/all_reduce_add_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/hccl/hccl_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape != context->GetInputShape(1)->GetStorageShape() || shape.GetShapeSize() <= 0) {
    return ge::GRAPH_FAILED;
  }
  auto* tiling = context->GetTilingData<AllReduceAddTilingData>();
  tiling->length = shape.GetShapeSize();

  AscendC::Mc2CcTilingConfig config(context->GetAttrs()->GetStr(0),
                                    static_cast<uint32_t>(AscendC::HcclCMDType::HCCL_CMD_ALLREDUCE),
                                    "AllReduce=level0:doublering", AscendC::HCCL_REDUCE_SUM);
  if (config.GetTiling(tiling->group) != 0 || config.GetTiling(tiling->task) != 0) {
    return ge::GRAPH_FAILED;
  }

  auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
  context->SetBlockDim(std::min<uint64_t>(platform.GetCoreNumAiv(), (tiling->length - 1) / TILE_LENGTH + 1));
  context->SetScheduleMode(1);
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + tiling->length * sizeof(float);
  return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
class AllReduceAdd : public OpDef {
 public:
  explicit AllReduceAdd(const char* name) : OpDef(name) {
    this->Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    this->Input("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    this->Output("z").Follow("x");
    this->Attr("group").AttrType(REQUIRED).String();
    this->AICore().SetTiling(optiling::TilingFunc);
    this->AICore().AddConfig("ascend910b");
    this->AICore().AddConfig("ascend910_93");
    this->MC2().HcclGroup("group");
  }
};

OP_ADD(AllReduceAdd);
}  // namespace ops
