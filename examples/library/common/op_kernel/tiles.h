#pragma once

#include "kernel_operator.h"

namespace common {
// Takes this core's share of x through UB to y. Step::Compute changes each tile in place.
template <typename Step, typename Tiling>
__aicore__ inline void ForEachTile(GM_ADDR x, GM_ADDR y, const Tiling& tiling) {
  using namespace AscendC;
  GlobalTensor<float> input;
  GlobalTensor<float> output;
  input.SetGlobalBuffer((__gm__ float*)x);
  output.SetGlobalBuffer((__gm__ float*)y);
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, tiling.tileLength * sizeof(float));
  const LocalTensor<float> tile = buffer.Get<float>();

  const uint64_t start = GetBlockIdx() * tiling.shareLength;
  for (uint64_t at = start; at < start + tiling.shareLength && at < tiling.totalLength; at += tiling.tileLength) {
    const uint64_t left = tiling.totalLength - at;
    const uint32_t count = left < tiling.tileLength ? left : tiling.tileLength;
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
    DataCopyPad(tile, input[at], bytes, {});
    PipeBarrier<PIPE_ALL>();
    Step::Compute(tile, tiling.value, count);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(output[at], tile, bytes);
    PipeBarrier<PIPE_ALL>();
  }
}
}  // namespace common
