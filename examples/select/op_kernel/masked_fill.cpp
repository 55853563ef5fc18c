// MaskedFill: y = mask ? value : x, a tile of whole rows at a time.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
class MaskedFillKernel {
 public:
  __aicore__ inline MaskedFillKernel(GM_ADDR x, GM_ADDR mask, GM_ADDR y, const MaskedFillTilingData& tiling)
      : tiling_(tiling) {
    xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    maskGm_.SetGlobalBuffer(mask);
    yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    const uint32_t tileLength = tiling.tileRows * tiling.paddedLength;
    pipe_.InitBuffer(xQueue_, 1, tileLength * sizeof(T));
    pipe_.InitBuffer(maskQueue_, 1, tileLength);
    pipe_.InitBuffer(yQueue_, 1, tileLength * sizeof(T));
    pipe_.InitBuffer(scratch_, tiling.scratchBytes);
  }

  __aicore__ inline void Process() {
    const uint64_t first = GetBlockIdx() * tiling_.coreRows;
    const uint64_t end = min(first + tiling_.coreRows, tiling_.rows);
    for (uint64_t row = first; row < end; row += tiling_.tileRows) {
      const auto rows = static_cast<uint16_t>(min(end - row, static_cast<uint64_t>(tiling_.tileRows)));
      CopyIn(xQueue_, xGm_[row * tiling_.rowLength], rows);
      CopyIn(maskQueue_, maskGm_[row * tiling_.rowLength], rows);
      Compute(rows);
      CopyOut(yGm_[row * tiling_.rowLength], rows);
    }
  }

 private:
  // The blocks between the end of one row in UB and the start of the next.
  template <typename Element>
  __aicore__ inline uint32_t GapBlocks() const {
    return (tiling_.paddedLength - tiling_.rowLength) * sizeof(Element) / ONE_BLK_SIZE;
  }

  template <typename Element>
  __aicore__ inline void CopyIn(TQue<TPosition::VECIN, 1>& queue, const GlobalTensor<Element>& from, uint16_t rows) {
    const LocalTensor<Element> tile = queue.AllocTensor<Element>();
    const DataCopyExtParams params{rows, static_cast<uint32_t>(tiling_.rowLength * sizeof(Element)), 0,
                                   GapBlocks<Element>(), 0};
    DataCopyPad(tile, from, params, DataCopyPadExtParams<Element>());
    queue.EnQue(tile);
  }

  __aicore__ inline void Compute(uint32_t rows) {
    LocalTensor<T> x = xQueue_.DeQue<T>();
    LocalTensor<uint8_t> mask = maskQueue_.DeQue<uint8_t>();
    const LocalTensor<T> y = yQueue_.AllocTensor<T>();
    // Select wants each tensor's size to be its shape's, and the last tile may be short.
    x.SetSize(rows * tiling_.paddedLength);
    mask.SetSize(rows * tiling_.paddedLength);
    SelectWithBytesMaskShapeInfo shape;
    shape.firstAxis = rows;
    shape.srcLastAxis = tiling_.paddedLength;
    shape.maskLastAxis = tiling_.paddedLength;
    Select(y, x, static_cast<T>(tiling_.value), mask, scratch_.Get<uint8_t>(), shape);
    yQueue_.EnQue(y);
    xQueue_.FreeTensor(x);
    maskQueue_.FreeTensor(mask);
  }

  __aicore__ inline void CopyOut(const GlobalTensor<T>& to, uint16_t rows) {
    LocalTensor<T> y = yQueue_.DeQue<T>();
    DataCopyPad(to, y,
                DataCopyExtParams{rows, static_cast<uint32_t>(tiling_.rowLength * sizeof(T)), GapBlocks<T>(), 0, 0});
    yQueue_.FreeTensor(y);
  }

  const MaskedFillTilingData& tiling_;
  TPipe pipe_;
  TQue<TPosition::VECIN, 1> xQueue_;
  TQue<TPosition::VECIN, 1> maskQueue_;
  TQue<TPosition::VECOUT, 1> yQueue_;
  TBuf<TPosition::VECCALC> scratch_;
  GlobalTensor<T> xGm_;
  GlobalTensor<uint8_t> maskGm_;
  GlobalTensor<T> yGm_;
};

extern "C" __global__ __aicore__ void masked_fill(GM_ADDR x, GM_ADDR mask, GM_ADDR y, GM_ADDR workspace,
                                                  GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  MaskedFillKernel<DTYPE_X>(x, mask, y, tilingData).Process();
}
