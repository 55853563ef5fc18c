// The output is cut into shares of one batch, one depth and a run of positions. Cube cores take them in turn.
#include "kernel_operator.h"
#include "lib/conv/conv3d/conv3d_api.h"

using namespace AscendC;

template <ConvFormat FORMAT, typename T = DTYPE_INPUT>
using InGm = ConvApi::ConvType<TPosition::GM, FORMAT, T>;
using Convolution = Conv3dApi::Conv3D<InGm<ConvFormat::NDC1HWC0>, InGm<ConvFormat::FRACTAL_Z_3D>,
                                      InGm<ConvFormat::NDC1HWC0>, InGm<ConvFormat::ND, DTYPE_BIAS>>;

template <typename T = DTYPE_INPUT>
__aicore__ inline GlobalTensor<T> TensorAt(GM_ADDR address, int64_t offset) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + offset);
  return tensor;
}

extern "C" __global__ __aicore__ void conv3d(GM_ADDR input, GM_ADDR weight, GM_ADDR bias, GM_ADDR output,
                                             GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  GET_TILING_DATA(tilingData, tiling);
  const TConv3DApiTiling& t = tilingData.conv;
  TPipe pipe;
  Convolution conv;
  conv.Init(&t);
  conv.SetWeight(TensorAt(weight, 0));
  conv.SetBias(TensorAt<DTYPE_BIAS>(bias, 0));

  const auto depths = static_cast<int64_t>(t.orgDo);
  const auto width = static_cast<int64_t>(t.orgWo);
  const auto positions = static_cast<int64_t>(t.orgHoxWo);
  const auto sharePositions = static_cast<int64_t>(t.singleCoreM);
  const int64_t runs = (positions - 1) / sharePositions + 1;
  for (int64_t share = GetBlockIdx(); share < tilingData.batch * depths * runs; share += GetBlockNum()) {
    const int64_t position = share % runs * sharePositions;
    const int64_t slice = share / runs;
    const int64_t paddedDepth = slice % depths * t.strideD;
    // The input starts at the first depth and row that the share's windows can reach.
    const int64_t depth = max(paddedDepth - t.padHead, 0);
    const int64_t row = max(position / width * t.strideH - t.padUp, 0);
    const uint64_t start = (slice / depths * t.orgDi + depth) * t.cin1xOriHixOriWixk0 + row * t.oriWixk0;

    conv.SetInput(TensorAt(input, static_cast<int64_t>(start)));
    conv.SetInputStartPosition(paddedDepth, position);
    conv.SetSingleOutputShape(t.orgCo, 1, min(positions - position, sharePositions));
    conv.IterateAll(TensorAt(output, slice * t.orgCo * positions + position * 16));
    conv.End();
  }
}
