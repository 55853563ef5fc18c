// RowStyles: each tiling key is one style of kernel. Cores take tiles of 8 rows in turn.
#include "kernel_operator.h"

using namespace AscendC;
using T = DTYPE_X;

constexpr uint32_t ROW_LENGTH = 512;
constexpr uint32_t ROWS_PER_TILE = 8;
constexpr uint32_t TILE_LENGTH = ROW_LENGTH * ROWS_PER_TILE;
constexpr uint32_t CALL_LENGTH = 64;
constexpr uint32_t SHORT_ROW_LENGTH = 16;
constexpr uint32_t PADDED_ROW_LENGTH = 4;
constexpr uint32_t BLOCK_BYTES = 32;

enum Style {
  SHORT_CALLS = 1,
  SWISH,
  RMS_NORM,
  LIBRARY_TANH,
  LIBRARY_SOFTMAX,
  SCALAR_LOOP,
  POINTER_LOOP,
  SHORT_ROWS,
  PADDED_ROWS
};

template <Style STYLE>
__aicore__ inline void Compute(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<uint8_t> scratch,
                               const SoftMaxTiling& softmax) {
  LocalTensor<T> work = scratch.ReinterpretCast<T>();
  if constexpr (STYLE == SHORT_CALLS) {  // y = 3 * x + 1
    for (uint32_t i = 0; i < TILE_LENGTH; i += CALL_LENGTH) {
      Muls(y[i], x[i], T(3.0f), CALL_LENGTH);
      PipeBarrier<PIPE_V>();
      Adds(y[i], y[i], T(1.0f), CALL_LENGTH);
    }
  } else if constexpr (STYLE == SWISH) {  // y = x / (1 + exp(-x))
    Muls(y, x, T(-1.0f), TILE_LENGTH);
    PipeBarrier<PIPE_V>();
    Exp(y, y, TILE_LENGTH);
    PipeBarrier<PIPE_V>();
    Adds(y, y, T(1.0f), TILE_LENGTH);
    PipeBarrier<PIPE_V>();
    Div(y, x, y, TILE_LENGTH);
  } else if constexpr (STYLE == RMS_NORM) {  // y = x / sqrt(mean(x * x)), by rows
    for (uint32_t i = 0; i < TILE_LENGTH; i += ROW_LENGTH) {
      Mul(y[i], x[i], x[i], ROW_LENGTH);
      PipeBarrier<PIPE_V>();
      ReduceSum(work, y[i], work[ROW_LENGTH], ROW_LENGTH);
      PipeBarrier<PIPE_V>();
      const float mean = static_cast<float>(work.GetValue(0)) / static_cast<int32_t>(ROW_LENGTH);
      Muls(y[i], x[i], T(1.0f / sqrt(mean)), ROW_LENGTH);
    }
  } else if constexpr (STYLE == LIBRARY_TANH) {
    Tanh(y, x, scratch, TILE_LENGTH);
  } else if constexpr (STYLE == LIBRARY_SOFTMAX) {
    SoftMax<T>(y, x, scratch, softmax, {ROWS_PER_TILE, ROW_LENGTH, ROWS_PER_TILE, ROW_LENGTH});
  } else if constexpr (STYLE == SCALAR_LOOP) {  // y = 3 * x + 1
    for (uint32_t i = 0; i < TILE_LENGTH; ++i) {
      y.SetValue(i, T(3.0f * static_cast<float>(x.GetValue(i)) + 1.0f));
    }
  } else {  // y = 3 * x + 1
    auto from = reinterpret_cast<__ubuf__ T*>(x.GetPhyAddr());
    auto to = reinterpret_cast<__ubuf__ T*>(y.GetPhyAddr());
    PipeBarrier<PIPE_ALL>();
    for (uint32_t i = 0; i < TILE_LENGTH; ++i) {
      to[i] = T(3.0f * static_cast<float>(from[i]) + 1.0f);
    }
    PipeBarrier<PIPE_ALL>();
  }
}

template <Style STYLE>
__aicore__ inline void Process(GM_ADDR x, GM_ADDR y, const RowStylesTilingData& tiling) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inQueue;
  TQue<TPosition::VECOUT, 1> outQueue;
  TBuf<TPosition::VECCALC> scratch;
  pipe.InitBuffer(inQueue, 2, TILE_LENGTH * sizeof(T));
  pipe.InitBuffer(outQueue, 2, TILE_LENGTH * sizeof(T));
  pipe.InitBuffer(scratch, tiling.scratchBytes);
  GlobalTensor<T> xGm;
  GlobalTensor<T> yGm;
  xGm.SetGlobalBuffer((__gm__ T*)x);
  yGm.SetGlobalBuffer((__gm__ T*)y);

  for (uint64_t tile = GetBlockIdx(); tile < tiling.tileCount; tile += GetBlockNum()) {
    LocalTensor<T> xLocal = inQueue.AllocTensor<T>();
    DataCopy(xLocal, xGm[tile * TILE_LENGTH], TILE_LENGTH);
    inQueue.EnQue(xLocal);
    xLocal = inQueue.DeQue<T>();
    LocalTensor<T> yLocal = outQueue.AllocTensor<T>();
    Compute<STYLE>(yLocal, xLocal, scratch.Get<uint8_t>(), tiling.softmax);
    inQueue.FreeTensor(xLocal);
    outQueue.EnQue(yLocal);
    yLocal = outQueue.DeQue<T>();
    DataCopy(yGm[tile * TILE_LENGTH], yLocal, TILE_LENGTH);
    outQueue.FreeTensor(yLocal);
  }
}

// Only copies, each of many short rows.
template <Style STYLE>
__aicore__ inline void CopyRows(GM_ADDR x, GM_ADDR y, const RowStylesTilingData& tiling) {
  TPipe pipe;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 2, TILE_LENGTH / PADDED_ROW_LENGTH * BLOCK_BYTES);
  GlobalTensor<T> xGm;
  GlobalTensor<T> yGm;
  xGm.SetGlobalBuffer((__gm__ T*)x);
  yGm.SetGlobalBuffer((__gm__ T*)y);
  constexpr uint16_t PAIRS = TILE_LENGTH / SHORT_ROW_LENGTH / 2;
  constexpr uint16_t ROW_BLOCKS = SHORT_ROW_LENGTH * sizeof(T) / BLOCK_BYTES;
  const DataCopyExtParams padded{TILE_LENGTH / PADDED_ROW_LENGTH, PADDED_ROW_LENGTH * sizeof(T), 0, 0, 0};

  for (uint64_t tile = GetBlockIdx(); tile < tiling.tileCount; tile += GetBlockNum()) {
    const uint64_t start = tile * TILE_LENGTH;
    LocalTensor<T> rows = queue.AllocTensor<T>();
    if constexpr (STYLE == SHORT_ROWS) {  // The two rows of each pair change places.
      DataCopy(rows, xGm[start], {PAIRS, ROW_BLOCKS, ROW_BLOCKS, 0});
      DataCopy(rows[TILE_LENGTH / 2], xGm[start + SHORT_ROW_LENGTH], {PAIRS, ROW_BLOCKS, ROW_BLOCKS, 0});
      queue.EnQue(rows);
      rows = queue.DeQue<T>();
      DataCopy(yGm[start + SHORT_ROW_LENGTH], rows, {PAIRS, ROW_BLOCKS, 0, ROW_BLOCKS});
      DataCopy(yGm[start], rows[TILE_LENGTH / 2], {PAIRS, ROW_BLOCKS, 0, ROW_BLOCKS});
    } else {  // y = x, with each row in a block of its own on the way.
      DataCopyPad(rows, xGm[start], padded, {false, 0, 0, T(0.0f)});
      queue.EnQue(rows);
      rows = queue.DeQue<T>();
      DataCopyPad(yGm[start], rows, padded);
    }
    queue.FreeTensor(rows);
  }
}

extern "C" __global__ __aicore__ void row_styles(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  if (TILING_KEY_IS(1)) {
    Process<SHORT_CALLS>(x, y, tilingData);
  } else if (TILING_KEY_IS(2)) {
    Process<SWISH>(x, y, tilingData);
  } else if (TILING_KEY_IS(3)) {
    Process<RMS_NORM>(x, y, tilingData);
  } else if (TILING_KEY_IS(4)) {
    Process<LIBRARY_TANH>(x, y, tilingData);
  } else if (TILING_KEY_IS(5)) {
    Process<LIBRARY_SOFTMAX>(x, y, tilingData);
  } else if (TILING_KEY_IS(6)) {
    Process<SCALAR_LOOP>(x, y, tilingData);
  } else if (TILING_KEY_IS(7)) {
    Process<POINTER_LOOP>(x, y, tilingData);
  } else if (TILING_KEY_IS(8)) {
    CopyRows<SHORT_ROWS>(x, y, tilingData);
  } else if (TILING_KEY_IS(9)) {
    CopyRows<PADDED_ROWS>(x, y, tilingData);
  }
}
