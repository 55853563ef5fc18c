// A share is a run of rows of one depth of grad_output, and one depth of the kernel. Cube cores take the shares in
// turn, and add their parts of the sum in global memory.
#include "kernel_operator.h"
#include "lib/conv_backprop/conv3d_bp_filter_api.h"

using namespace AscendC;
using ConvCommonApi::ConvFormat;

template <ConvFormat FORMAT, typename T = DTYPE_INPUT>
using InGm = ConvBackpropApi::ConvType<ConvCommonApi::TPosition::GM, FORMAT, T>;
using Convolution =
    ConvBackpropApi::Conv3DBackpropFilter<InGm<ConvFormat::NDC1HWC0>, InGm<ConvFormat::ND, int32_t>,
                                          InGm<ConvFormat::NDC1HWC0>, InGm<ConvFormat::FRACTAL_Z_3D, float>>;

template <typename T = DTYPE_INPUT>
__aicore__ inline GlobalTensor<T> TensorAt(GM_ADDR address, int64_t offset) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + offset);
  return tensor;
}

extern "C" __global__ __aicore__ void conv3d_backprop_filter(GM_ADDR input, GM_ADDR gradOutput, GM_ADDR gradWeight,
                                                             GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  GET_TILING_DATA(tilingData, tiling);
  const TConv3DBpFilterTiling& t = tilingData.conv.dwTiling;
  TPipe pipe;
  Convolution conv;
  conv.Init(&t);

  const int64_t columns = static_cast<int64_t>(t.cin) * t.hk * t.wk;
  const int64_t runs = (t.ho - 1) / tilingData.shareRows + 1;
  for (int64_t share = GetBlockIdx(); share < runs * t.dk * t.dout * t.batch; share += GetBlockNum()) {
    const int64_t row = share % runs * tilingData.shareRows;
    const int64_t kernelDepth = share / runs % t.dk;
    const int64_t slice = share / runs / t.dk;
    const int64_t depth = slice % t.dout * t.strideD + kernelDepth * t.dilationD - t.padFront;
    if (depth < 0 || depth >= t.di) {
      continue;
    }
    // The input starts at the first row that the share's windows can reach.
    const int64_t inRow = max(row * t.strideH - t.padUp, 0);

    conv.SetInput(TensorAt(input, ((slice / t.dout * t.di + depth) * t.cin * t.hi + inRow * t.channelSize) * t.wi));
    conv.SetGradOutput(TensorAt(gradOutput, (slice * t.cout * t.ho + row * t.channelSize) * t.wo));
    conv.SetSingleShape(t.cout, columns, min(t.ho - row, tilingData.shareRows) * t.wo);
    conv.SetStartPosition(row);
    const GlobalTensor<float> result = TensorAt<float>(gradWeight, kernelDepth * columns * t.cout);
    while (conv.Iterate()) {
      conv.GetTensorC(result);
    }
    conv.ctx.isFirstIter_ = true;
  }
  conv.End();
}
