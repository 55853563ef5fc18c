// MatmulBias: c = a * b + bias, for a [M, K] and b [K, N] in float16, and bias [N] and c in float32.
#include "matmul_bias_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  using namespace matmul_tiling;
  const gert::Shape& a = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& b = context->GetInputShape(1)->GetStorageShape();
  const int64_t biasLength = context->GetInputShape(2)->GetStorageShape().GetShapeSize();
  if (a.GetDimNum() != 2 || b.GetDimNum() != 2 || a.GetDim(1) != b.GetDim(0) || biasLength != b.GetDim(1) ||
      a.GetDim(0) > INT32_MAX || a.GetDim(1) > INT32_MAX || b.GetDim(1) > INT32_MAX) {
    return ge::GRAPH_FAILED;
  }
  const auto m = static_cast<int32_t>(a.GetDim(0));
  const auto n = static_cast<int32_t>(b.GetDim(1));
  const auto k = static_cast<int32_t>(a.GetDim(1));

  auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
  MultiCoreMatmulTiling tiler(platform);
  tiler.SetDim(static_cast<int32_t>(platform.GetCoreNumAic()));
  tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
  tiler.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
  tiler.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  tiler.SetBiasType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  tiler.SetOrgShape(m, n, k);
  tiler.SetShape(m, n, k);
  tiler.EnableBias(true);

  MatmulBiasTilingData tiling;
  if (tiler.GetTiling(tiling.cube) == -1) {
    return ge::GRAPH_FAILED;
  }
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(tiling.cube.get_usedCoreNum());
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
  return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context) {
  const gert::Shape& a = *context->GetInputShape(0);
  const gert::Shape& b = *context->GetInputShape(1);
  if (a.GetDimNum() != 2 || b.GetDimNum() != 2) {
    return GRAPH_FAILED;
  }
  *context->GetOutputShape(0) = gert::Shape({a.GetDim(0), b.GetDim(1)});
  return GRAPH_SUCCESS;
}

static graphStatus InferDataType(gert::InferDataTypeContext* context) {
  context->SetOutputDataType(0, DT_FLOAT);
  return GRAPH_SUCCESS;
}
}  // namespace ge

namespace ops {
class MatmulBias : public OpDef {
 public:
  explicit MatmulBias(const char* name) : OpDef(name) {
    this->Input("a").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    this->Input("b").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    this->Input("bias").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    this->Output("c").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
    this->AICore().SetTiling(optiling::TilingFunc);
    this->AICore().AddConfig("ascend910b");
    this->AICore().AddConfig("ascend910_93");
    this->AICore().AddConfig("ascend310b");
    this->AICore().AddConfig("ascend950");
  }
};

OP_ADD(MatmulBias);
}  // namespace ops
