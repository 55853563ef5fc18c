// ScaleAdd: z = x * alpha + y, element by element, float32.
#include "kernel_operator.h"

constexpr int32_t BUFFERS_PER_QUEUE = 2;

class ScaleAddKernel {
 public:
  __aicore__ inline ScaleAddKernel() {}

  __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint64_t totalLength, uint64_t coreLength,
                              uint32_t tileLength, float alpha, AscendC::TPipe* pipe) {
    const uint64_t start = static_cast<uint64_t>(AscendC::GetBlockIdx()) * coreLength;
    const uint64_t remaining = totalLength - start;
    length_ = remaining < coreLength ? remaining : coreLength;
    tileLength_ = tileLength;
    alpha_ = alpha;

    xGm_.SetGlobalBuffer((__gm__ float*)x + start, length_);
    yGm_.SetGlobalBuffer((__gm__ float*)y + start, length_);
    zGm_.SetGlobalBuffer((__gm__ float*)z + start, length_);

    const uint32_t tileBytes = static_cast<uint32_t>(tileLength * sizeof(float));
    pipe->InitBuffer(xQueue_, BUFFERS_PER_QUEUE, tileBytes);
    pipe->InitBuffer(yQueue_, BUFFERS_PER_QUEUE, tileBytes);
    pipe->InitBuffer(zQueue_, BUFFERS_PER_QUEUE, tileBytes);
  }

  __aicore__ inline void Process() {
    for (uint64_t offset = 0; offset < length_; offset += tileLength_) {
      const uint64_t left = length_ - offset;
      const uint32_t count = left < tileLength_ ? static_cast<uint32_t>(left) : tileLength_;
      CopyIn(offset, count);
      Compute(count);
      CopyOut(offset, count);
    }
  }

 private:
  __aicore__ inline void CopyIn(uint64_t offset, uint32_t count) {
    AscendC::LocalTensor<float> xLocal = xQueue_.AllocTensor<float>();
    AscendC::LocalTensor<float> yLocal = yQueue_.AllocTensor<float>();
    AscendC::DataCopyExtParams inParams{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
    AscendC::DataCopyPadExtParams<float> padParams{false, 0, 0, 0.0f};
    AscendC::DataCopyPad(xLocal, xGm_[offset], inParams, padParams);
    AscendC::DataCopyPad(yLocal, yGm_[offset], inParams, padParams);
    xQueue_.EnQue(xLocal);
    yQueue_.EnQue(yLocal);
  }

  __aicore__ inline void Compute(uint32_t count) {
    AscendC::LocalTensor<float> xLocal = xQueue_.DeQue<float>();
    AscendC::LocalTensor<float> yLocal = yQueue_.DeQue<float>();
    AscendC::LocalTensor<float> zLocal = zQueue_.AllocTensor<float>();
    AscendC::Muls(zLocal, xLocal, alpha_, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(zLocal, zLocal, yLocal, count);
    zQueue_.EnQue(zLocal);
    xQueue_.FreeTensor(xLocal);
    yQueue_.FreeTensor(yLocal);
  }

  __aicore__ inline void CopyOut(uint64_t offset, uint32_t count) {
    AscendC::LocalTensor<float> zLocal = zQueue_.DeQue<float>();
    AscendC::DataCopyExtParams outParams{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
    AscendC::DataCopyPad(zGm_[offset], zLocal, outParams);
    zQueue_.FreeTensor(zLocal);
  }

  AscendC::TQue<AscendC::TPosition::VECIN, 1> xQueue_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> yQueue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> zQueue_;
  AscendC::GlobalTensor<float> xGm_;
  AscendC::GlobalTensor<float> yGm_;
  AscendC::GlobalTensor<float> zGm_;
  uint64_t length_;
  uint32_t tileLength_;
  float alpha_;
};

extern "C" __global__ __aicore__ void scale_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  if (TILING_KEY_IS(1)) {
    AscendC::TPipe pipe;
    ScaleAddKernel op;
    op.Init(x, y, z, tilingData.totalLength, tilingData.coreLength, tilingData.tileLength, tilingData.alpha, &pipe);
    op.Process();
  }
}
