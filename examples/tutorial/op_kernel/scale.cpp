// Scale: y = x * alpha. It is faulty and slow on purpose; docs/tutorial.md fixes and tunes it.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const uint64_t total = data.totalLength;
  const uint64_t tile = data.tileLength;
  GlobalTensor<float> xGm;
  GlobalTensor<float> yGm;
  xGm.SetGlobalBuffer((__gm__ float*)x, total);
  yGm.SetGlobalBuffer((__gm__ float*)y, total);

  TPipe pipe;
  TQue<TPosition::VECIN, 1> xQueue;
  TQue<TPosition::VECOUT, 1> yQueue;
  pipe.InitBuffer(xQueue, 2, tile * sizeof(float));
  pipe.InitBuffer(yQueue, 2, tile * sizeof(float));

  // The cores take tiles in turn.
  for (uint64_t offset = GetBlockIdx() * tile; offset < total; offset += GetBlockNum() * tile) {
    const uint32_t count = total - offset < tile ? total - offset : tile;
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};

    LocalTensor<float> xLocal = xQueue.AllocTensor<float>();
    DataCopyPad(xLocal, xGm[offset], bytes, {});
    xQueue.EnQue(xLocal);

    xLocal = xQueue.DeQue<float>();
    LocalTensor<float> yLocal = yQueue.AllocTensor<float>();
    Muls(yLocal, xLocal, data.alpha, count);
    yQueue.EnQue(yLocal);
    xQueue.FreeTensor(xLocal);

    yLocal = yQueue.DeQue<float>();
    DataCopy(yGm[offset], yLocal, count);
    yQueue.FreeTensor(yLocal);
  }
}
