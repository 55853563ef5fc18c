// Conv3d: a 3D convolution with a bias.
//
// input [N, Di, Ci1, Hi, Wi, 16], weight [Dk, Ci1, Hk, Wk, Co1, 16, 16], bias [Co1 * 16],
// output [N, Do, Co1, Ho, Wo, 16].
#include <algorithm>

#include "conv3d_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr int64_t C0 = 16;
constexpr int64_t SHARE_UNIT = 256;

static int64_t DivideUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }

struct Window {
  explicit Window(const gert::RuntimeAttrs& attrs)
      : strides(List(attrs, 0, 3)), dilations(List(attrs, 1, 3)), pads(List(attrs, 2, 6)) {}

  // Null unless the attribute has `count` values.
  static const int64_t* List(const gert::RuntimeAttrs& attrs, size_t index, size_t count) {
    const auto* list = attrs.GetListInt(index);
    return list != nullptr && list->GetSize() == count ? list->GetData() : nullptr;
  }

  // Without dimensions if the operands make no convolution.
  gert::Shape OutputOf(const gert::Shape& in, const gert::Shape& weight) const {
    if (in.GetDimNum() != 6 || weight.GetDimNum() != 7 || in[2] != weight[1] || in[5] != C0 || weight[5] != C0 ||
        weight[6] != C0 || strides == nullptr || dilations == nullptr || pads == nullptr ||
        *std::min_element(strides, strides + 3) < 1) {
      return {};
    }
    const auto length = [&](int64_t axis, int64_t inLength, int64_t kernel) {
      return (inLength + pads[2 * axis] + pads[2 * axis + 1] - (kernel - 1) * dilations[axis] - 1) / strides[axis] + 1;
    };
    return {in[0], length(0, in[1], weight[0]), weight[4], length(1, in[3], weight[2]), length(2, in[4], weight[3]),
            C0};
  }

  const int64_t* strides;
  const int64_t* dilations;
  const int64_t* pads;
};

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  using namespace ConvCommonApi;
  const gert::Shape& in = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& weight = context->GetInputShape(1)->GetStorageShape();
  const gert::Shape& out = context->GetOutputShape(0)->GetStorageShape();
  const Window window(*context->GetAttrs());
  if (out.GetDimNum() != 6 || out != window.OutputOf(in, weight) || out.GetShapeSize() <= 0 ||
      context->GetInputShape(2)->GetStorageShape().GetShapeSize() != out[2] * C0) {
    return ge::GRAPH_FAILED;
  }

  // A share has all channels and a run of the positions of one depth. Every core gets several.
  auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
  const int64_t cores = platform.GetCoreNumAic();
  const int64_t positions = out[3] * out[4];
  const int64_t runs = DivideUp(4 * cores, out[0] * out[1]);
  const int64_t sharePositions = std::min(positions, DivideUp(DivideUp(positions, runs), SHARE_UNIT) * SHARE_UNIT);

  const ConvDtype dtype = context->GetInputDesc(0)->GetDataType() == ge::DT_BF16 ? ConvDtype::BF16 : ConvDtype::FLOAT16;
  Conv3dTilingApi::Conv3dTiling tiler(platform);
  tiler.SetInputType(TPosition::GM, ConvFormat::NDC1HWC0, dtype);
  tiler.SetWeightType(TPosition::GM, ConvFormat::FRACTAL_Z_3D, dtype);
  tiler.SetBiasType(TPosition::GM, ConvFormat::ND, dtype == ConvDtype::BF16 ? ConvDtype::FLOAT32 : dtype);
  tiler.SetOutputType(TPosition::CO1, ConvFormat::NDC1HWC0, dtype);
  tiler.SetOrgInputShape(in[2] * C0, in[1], in[3], in[4]);
  tiler.SetOrgWeightShape(out[2] * C0, weight[0], weight[2], weight[3]);
  tiler.SetSingleWeightShape(in[2] * C0, weight[0], weight[2], weight[3]);
  tiler.SetSingleOutputShape(out[2] * C0, 1, sharePositions);
  tiler.SetPadding(window.pads[0], window.pads[1], window.pads[2], window.pads[3], window.pads[4], window.pads[5]);
  tiler.SetDilation(window.dilations[0], window.dilations[1], window.dilations[2]);
  tiler.SetStride(window.strides[0], window.strides[1], window.strides[2]);

  Conv3dData tiling;
  if (tiler.GetTiling(tiling.conv) == -1) {
    return ge::GRAPH_FAILED;
  }
  tiling.set_batch(static_cast<uint32_t>(in[0]));
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(static_cast<uint32_t>(std::min(cores, out[0] * out[1] * DivideUp(positions, sharePositions))));
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
  return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context) {
  gert::Shape& out = *context->GetOutputShape(0);
  out = optiling::Window(*context->GetAttrs()).OutputOf(*context->GetInputShape(0), *context->GetInputShape(1));
  return out.GetDimNum() == 0 ? GRAPH_FAILED : GRAPH_SUCCESS;
}
}  // namespace ge

namespace ops {
class Conv3d : public OpDef {
 public:
  explicit Conv3d(const char* name) : OpDef(name) {
    this->Input("input").DataType({ge::DT_FLOAT16, ge::DT_BF16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Input("weight").DataType({ge::DT_FLOAT16, ge::DT_BF16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Input("bias").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Output("output").DataType({ge::DT_FLOAT16, ge::DT_BF16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Attr("strides").AttrType(OPTIONAL).ListInt({1, 1, 1});
    this->Attr("dilations").AttrType(OPTIONAL).ListInt({1, 1, 1});
    this->Attr("pads").AttrType(OPTIONAL).ListInt({0, 0, 0, 0, 0, 0});
    this->SetInferShape(ge::InferShape);
    this->AICore().SetTiling(optiling::TilingFunc);
    this->AICore().AddConfig("ascend910b");
    this->AICore().AddConfig("ascend910_93");
  }
};

OP_ADD(Conv3d);
}  // namespace ops
