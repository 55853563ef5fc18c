// HeadSum: each vector core adds up its share into the workspace, and the first then adds up those.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t TILE_LENGTH = 4096;
constexpr uint32_t FLOATS_PER_BLOCK = 8;

class HeadSumKernel {
 public:
  __aicore__ inline HeadSumKernel() {
    pipe_.InitBuffer(inQueue_, 1, TILE_LENGTH * sizeof(float));
    pipe_.InitBuffer(outQueue_, 1, FLOATS_PER_BLOCK * sizeof(float));
    pipe_.InitBuffer(work_, TILE_LENGTH * sizeof(float));
  }

  // The sum goes to to[0], followed by zeros up to `storedLength` elements.
  __aicore__ inline void Sum(const GlobalTensor<float>& to, uint32_t storedLength, const GlobalTensor<float>& from,
                             uint64_t length) {
    LocalTensor<float> sum = outQueue_.AllocTensor<float>();
    const LocalTensor<float> work = work_.Get<float>();
    Duplicate(sum, 0.0F, FLOATS_PER_BLOCK);
    for (uint64_t done = 0; done < length; done += TILE_LENGTH) {
      const auto count = static_cast<uint32_t>(min(length - done, static_cast<uint64_t>(TILE_LENGTH)));
      LocalTensor<float> tile = inQueue_.AllocTensor<float>();
      DataCopyPad(tile, from[done], BytesOf(count), DataCopyPadExtParams<float>());
      inQueue_.EnQue(tile);
      tile = inQueue_.DeQue<float>();
      ReduceSum(work, tile, work, count);
      PipeBarrier<PIPE_V>();
      Add(sum, sum, work, 1);
      inQueue_.FreeTensor(tile);
    }
    outQueue_.EnQue(sum);
    sum = outQueue_.DeQue<float>();
    DataCopyPad(to, sum, BytesOf(storedLength));
    outQueue_.FreeTensor(sum);
  }

 private:
  __aicore__ static inline DataCopyExtParams BytesOf(uint32_t count) {
    return {1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
  }

  TPipe pipe_;
  TQue<TPosition::VECIN, 1> inQueue_;
  TQue<TPosition::VECOUT, 1> outQueue_;
  TBuf<TPosition::VECCALC> work_;
};

__aicore__ inline GlobalTensor<float> FloatsAt(GM_ADDR address) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(address));
  return tensor;
}

extern "C" __global__ __aicore__ void head_sum(GM_ADDR x, GM_ADDR length, GM_ADDR total, GM_ADDR workspace,
                                               GM_ADDR tiling) {
  // Only a fused kernel can have its tiling sunk, so this one declares a cube side that does nothing.
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  if ASCEND_IS_AIC {
    return;
  }
  GET_TILING_DATA(tilingData, tiling);
  const uint64_t start = min(GetBlockIdx() * tilingData.coreLength, tilingData.length);
  const GlobalTensor<float> partials = FloatsAt(workspace);

  HeadSumKernel op;
  op.Sum(partials[GetBlockIdx() * FLOATS_PER_BLOCK], FLOATS_PER_BLOCK, FloatsAt(x)[start],
         min(tilingData.coreLength, tilingData.length - start));
  SyncAll();
  if (GetBlockIdx() == 0) op.Sum(FloatsAt(total), 1, partials, GetBlockNum() * GetTaskRatio() * FLOATS_PER_BLOCK);
}
