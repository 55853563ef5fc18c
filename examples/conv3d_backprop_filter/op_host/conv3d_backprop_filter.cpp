// Conv3dBackpropFilter: the gradient of a 3D convolution with respect to its weights, whose shape the caller gives.
//
// input [N, Di, Ci1, Hi, Wi, 16], grad_output [N, Do, Co1, Ho, Wo, 16], grad_weight [Dk, Ci1, Hk, Wk, Co1, 16, 16].
#include <algorithm>

#include "conv3d_backprop_filter_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr int64_t C0 = 16;

// Null unless the attribute has `count` values.
static const int64_t* ListAttribute(gert::TilingContext* context, size_t index, size_t count) {
  const auto* list = context->GetAttrs()->GetListInt(index);
  return list != nullptr && list->GetSize() == count ? list->GetData() : nullptr;
}

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  using namespace ConvCommonApi;
  const gert::Shape& in = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& out = context->GetInputShape(1)->GetStorageShape();
  const gert::Shape& weight = context->GetOutputShape(0)->GetStorageShape();
  const int64_t* strides = ListAttribute(context, 0, 3);
  const int64_t* dilations = ListAttribute(context, 1, 3);
  const int64_t* pads = ListAttribute(context, 2, 6);
  if (in.GetDimNum() != 6 || out.GetDimNum() != 6 || weight.GetDimNum() != 7 || in[5] != C0 || out[5] != C0 ||
      weight[5] != C0 || weight[6] != C0 || strides == nullptr || dilations == nullptr || pads == nullptr) {
    return ge::GRAPH_FAILED;
  }

  auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
  const ConvDtype dtype = context->GetInputDesc(0)->GetDataType() == ge::DT_BF16 ? ConvDtype::BF16 : ConvDtype::FLOAT16;
  ConvBackpropApi::Conv3dBpFilterTiling tiler(platform);
  tiler.SetInputType(TPosition::GM, ConvFormat::NDC1HWC0, dtype);
  tiler.SetGradOutputType(TPosition::GM, ConvFormat::NDC1HWC0, dtype);
  tiler.SetWeightType(TPosition::GM, ConvFormat::FRACTAL_Z_3D, ConvDtype::FLOAT32);
  tiler.SetInputShape(in[0], in[2] * C0, in[1], in[3], in[4]);
  tiler.SetGradOutputShape(out[0], out[2] * C0, out[1], out[3], out[4]);
  tiler.SetWeightShape(weight[4] * C0, weight[1] * C0, weight[0], weight[2], weight[3]);
  tiler.SetPadding(pads[0], pads[1], pads[2], pads[3], pads[4], pads[5]);
  tiler.SetDilation(dilations[0], dilations[1], dilations[2]);
  tiler.SetStride(strides[0], strides[1], strides[2]);

  Conv3dBackpropFilterData tiling;
  if (tiler.GetTiling(tiling.conv) == -1) {
    return ge::GRAPH_FAILED;
  }

  // The tiler plans for one core. Its slices are cut into runs of rows until every core has several shares.
  const int64_t cores = platform.GetCoreNumAic();
  const int64_t slices = out[0] * out[1] * weight[0];
  const int64_t leastRows = (4 * tiling.conv.dwTiling.get_baseK() - 1) / out[4] + 1;
  const int64_t shareRows = std::min(out[3], std::max(leastRows, out[3] * slices / (4 * cores)));
  tiling.set_shareRows(static_cast<uint32_t>(shareRows));
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(static_cast<uint32_t>(std::min(cores, slices * ((out[3] - 1) / shareRows + 1))));
  context->SetNeedAtomic(true);  // without it, InitValue does nothing
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
  return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
class Conv3dBackpropFilter : public OpDef {
 public:
  explicit Conv3dBackpropFilter(const char* name) : OpDef(name) {
    this->Input("input").DataType({ge::DT_FLOAT16, ge::DT_BF16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Input("grad_output").DataType({ge::DT_FLOAT16, ge::DT_BF16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    // The shares add to it, so it must start as zeros.
    this->Output("grad_weight")
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND})
        .InitValue(0);
    this->Attr("strides").AttrType(OPTIONAL).ListInt({1, 1, 1});
    this->Attr("dilations").AttrType(OPTIONAL).ListInt({1, 1, 1});
    this->Attr("pads").AttrType(OPTIONAL).ListInt({0, 0, 0, 0, 0, 0});
    this->AICore().SetTiling(optiling::TilingFunc);
    this->AICore().AddConfig("ascend910b");
    this->AICore().AddConfig("ascend910_93");
  }
};

OP_ADD(Conv3dBackpropFilter);
}  // namespace ops
