// Each core takes whole rows, and reads each twice: for its sum of squares, and then to scale it. All sums are floats.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
class KernelRmsNormRows {
 public:
  __aicore__ inline void Init(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, const RmsNormRowsTilingData& tiling, TPipe& pipe) {
    tiling_ = tiling;
    xGm_.SetGlobalBuffer((__gm__ T*)x);
    gammaGm_.SetGlobalBuffer((__gm__ T*)gamma);
    yGm_.SetGlobalBuffer((__gm__ T*)y);
    pipe.InitBuffer(inQueue_, 2, tiling.tileLength * sizeof(T));
    pipe.InitBuffer(outQueue_, 2, tiling.tileLength * sizeof(T));
    pipe.InitBuffer(valueBuffer_, tiling.tileLength * sizeof(float));
    pipe.InitBuffer(otherBuffer_, tiling.tileLength * sizeof(float));
    pipe.InitBuffer(sumBuffer_, 32);
  }

  __aicore__ inline void Process() {
    const int64_t first = GetBlockIdx() * tiling_.rowsPerCore;
    for (int64_t row = first; row < first + tiling_.rowsPerCore && row < tiling_.rows; ++row) {
      const float meanSquare = SumOfSquares(row) / static_cast<float>(tiling_.width);
      Scale(row, 1.0f / sqrt(meanSquare + tiling_.epsilon));
    }
  }

 private:
  __aicore__ inline uint32_t CountAt(int64_t column) const {
    const int64_t left = tiling_.width - column;
    return left < tiling_.tileLength ? static_cast<uint32_t>(left) : tiling_.tileLength;
  }

  __aicore__ inline float SumOfSquares(int64_t row) {
    LocalTensor<float> values = valueBuffer_.Get<float>();
    LocalTensor<float> sum = sumBuffer_.Get<float>();
    float total = 0;
    for (int64_t column = 0; column < tiling_.width; column += tiling_.tileLength) {
      const uint32_t count = CountAt(column);
      Load(values, xGm_[row * tiling_.width + column], count);
      Mul(values, values, values, count);
      PipeBarrier<PIPE_V>();
      ReduceSum(sum, values, otherBuffer_.Get<float>(), count);
      const auto event = GetTPipePtr()->FetchEventID(HardEvent::V_S);
      SetFlag<HardEvent::V_S>(event);
      WaitFlag<HardEvent::V_S>(event);
      total += sum.GetValue(0);
    }
    return total;
  }

  __aicore__ inline void Scale(int64_t row, float factor) {
    LocalTensor<float> values = valueBuffer_.Get<float>();
    LocalTensor<float> gamma = otherBuffer_.Get<float>();
    for (int64_t column = 0; column < tiling_.width; column += tiling_.tileLength) {
      const uint32_t count = CountAt(column);
      Load(values, xGm_[row * tiling_.width + column], count);
      Load(gamma, gammaGm_[column], count);
      Muls(values, values, factor, count);
      PipeBarrier<PIPE_V>();
      Mul(values, values, gamma, count);
      PipeBarrier<PIPE_V>();
      Store(yGm_[row * tiling_.width + column], values, count);
    }
  }

  __aicore__ inline void Load(const LocalTensor<float>& values, const GlobalTensor<T>& source, uint32_t count) {
    LocalTensor<T> tile = inQueue_.AllocTensor<T>();
    DataCopyPad(tile, source, DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0},
                DataCopyPadExtParams<T>{false, 0, 0, 0});
    inQueue_.EnQue(tile);
    tile = inQueue_.DeQue<T>();
    if constexpr (sizeof(T) == sizeof(float)) {
      Muls(values, tile, 1.0f, count);
    } else {
      Cast(values, tile, RoundMode::CAST_NONE, count);
    }
    PipeBarrier<PIPE_V>();
    inQueue_.FreeTensor(tile);
  }

  __aicore__ inline void Store(const GlobalTensor<T>& target, const LocalTensor<float>& values, uint32_t count) {
    LocalTensor<T> tile = outQueue_.AllocTensor<T>();
    if constexpr (sizeof(T) == sizeof(float)) {
      Muls(tile, values, 1.0f, count);
    } else {
      Cast(tile, values, RoundMode::CAST_RINT, count);
    }
    PipeBarrier<PIPE_V>();
    outQueue_.EnQue(tile);
    tile = outQueue_.DeQue<T>();
    DataCopyPad(target, tile, DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0});
    outQueue_.FreeTensor(tile);
  }

  RmsNormRowsTilingData tiling_;
  GlobalTensor<T> xGm_;
  GlobalTensor<T> gammaGm_;
  GlobalTensor<T> yGm_;
  TQue<TPosition::VECIN, 1> inQueue_;
  TQue<TPosition::VECOUT, 1> outQueue_;
  TBuf<TPosition::VECCALC> valueBuffer_;
  TBuf<TPosition::VECCALC> otherBuffer_;
  TBuf<TPosition::VECCALC> sumBuffer_;
};

extern "C" __global__ __aicore__ void rms_norm_rows(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR workspace,
                                                    GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  TPipe pipe;
  KernelRmsNormRows<DTYPE_X> op;
  op.Init(x, gamma, y, tilingData, pipe);
  op.Process();
}
