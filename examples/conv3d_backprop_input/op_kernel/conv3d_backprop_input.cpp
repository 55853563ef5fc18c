// The result is cut into shares of one batch, a few depths, a few channels and a run of rows. Cube cores take them in
// turn.
#include "kernel_operator.h"
#include "lib/conv_backprop/conv3d_bp_input_api.h"

using namespace AscendC;
using ConvCommonApi::ConvFormat;

using T = DTYPE_GRAD_OUTPUT;
template <ConvFormat FORMAT, typename Element = T>
using InGm = ConvBackpropApi::ConvType<ConvCommonApi::TPosition::GM, FORMAT, Element>;
using Convolution = ConvBackpropApi::Conv3DBackpropInput<InGm<ConvFormat::FRACTAL_Z_3D>, InGm<ConvFormat::ND, int32_t>,
                                                         InGm<ConvFormat::NDC1HWC0>, InGm<ConvFormat::NDC1HWC0>>;

__aicore__ inline int64_t DivideUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }

__aicore__ inline GlobalTensor<T> TensorAt(GM_ADDR address, int64_t offset) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + offset);
  return tensor;
}

extern "C" __global__ __aicore__ void conv3d_backprop_input(GM_ADDR gradOutput, GM_ADDR weight, GM_ADDR gradInput,
                                                            GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  GET_TILING_DATA(tilingData, tiling);
  const TConv3DBackpropInputTiling& t = tilingData.conv.conv3DDxTiling;
  TPipe pipe;
  Convolution conv;
  conv.Init(&t);

  const int64_t rowShares = DivideUp(t.hi, tilingData.shareRows);
  const int64_t channelShares = DivideUp(t.cin1, t.singleCoreCin1);
  const int64_t depthShares = DivideUp(t.di, t.singleCoreDin);
  const int64_t shares = t.batch * depthShares * channelShares * rowShares;
  for (int64_t share = GetBlockIdx(); share < shares; share += GetBlockNum()) {
    const int64_t row = share % rowShares * tilingData.shareRows;
    const int64_t channelBlock = share / rowShares % channelShares * t.singleCoreCin1;
    const int64_t depth = share / rowShares / channelShares % depthShares * t.singleCoreDin;
    const int64_t batch = share / rowShares / channelShares / depthShares;
    // A row of grad_output after the stride's zeros are put between its rows; the tensor starts at the next real one.
    const int64_t spreadRow = row - t.backpropPadUp;
    const int64_t outRow = DivideUp(max(spreadRow, 0), t.strideH);
    const int64_t reduction = static_cast<int64_t>(t.cout1) * t.hk * t.wk * t.c0;

    conv.SetSingleShape(min(t.hi - row, tilingData.shareRows) * t.wi, reduction * t.dk,
                        min(t.cin1 - channelBlock, t.singleCoreCin1) * t.c0);
    conv.SetStartPosition(depth, spreadRow);
    conv.SetGradOutput(TensorAt(gradOutput, (batch * t.dout * t.cout1 * t.ho + outRow) * t.wo * t.c0));
    conv.SetWeight(TensorAt(weight, channelBlock * reduction * t.c0));
    const GlobalTensor<T> result =
        TensorAt(gradInput, ((batch * t.di * t.cin1 + channelBlock) * t.hi + row) * t.wi * t.c0);
    while (conv.Iterate()) {
      conv.GetTensorC(result);
    }
    conv.ctx.isFirstIter_ = true;
  }
  conv.End();
}
