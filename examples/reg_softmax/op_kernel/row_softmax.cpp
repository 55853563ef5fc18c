// RowSoftmax, in the register-level API of the 950.
#include "kernel_operator.h"
#include "row_softmax_tiling.h"

using namespace AscendC;

constexpr uint32_t LANES = GetVecLen() / sizeof(float);

__simd_vf__ inline void Softmax(__ubuf__ float* y, __ubuf__ float* x, uint16_t rows, uint32_t columns, uint32_t pitch) {
  const uint16_t steps = pitch / LANES;
  Reg::RegTensor<float> value, largest, sum, share;
  Reg::MaskReg all = Reg::CreateMask<float>();
  for (uint16_t row = 0; row < rows; ++row, x += pitch, y += pitch) {
    Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(largest, x);
    uint32_t left = columns;
    for (uint16_t step = 0; step < steps; ++step) {
      Reg::MaskReg mask = Reg::UpdateMask<float>(left);
      Reg::LoadAlign(value, x + step * LANES);
      Reg::Max<float, Reg::MaskMergeMode::MERGING>(largest, largest, value, mask);
    }
    Reg::ReduceMax(largest, largest, all);
    Reg::Duplicate(largest, largest, all);

    Reg::Duplicate(sum, 0.0f);
    left = columns;
    for (uint16_t step = 0; step < steps; ++step) {
      Reg::MaskReg mask = Reg::UpdateMask<float>(left);
      Reg::LoadAlign(value, x + step * LANES);
      Reg::ExpSub(value, value, largest, mask);  // the lanes outside the mask become 0
      Reg::Add(sum, sum, value, all);
      Reg::StoreAlign(y + step * LANES, value, mask);
    }
    Reg::ReduceSum(sum, sum, all);
    Reg::Duplicate(sum, sum, all);

    // The next loads read what those stores wrote.
    Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();
    left = columns;
    for (uint16_t step = 0; step < steps; ++step) {
      Reg::MaskReg mask = Reg::UpdateMask<float>(left);
      Reg::LoadAlign(share, y + step * LANES);
      Reg::Div(share, share, sum, mask);
      Reg::StoreAlign(y + step * LANES, share, mask);
    }
  }
}

extern "C" __global__ __aicore__ void row_softmax(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(RowSoftmaxTiling);
  GET_TILING_DATA(data, tiling);
  GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer((__gm__ float*)x);
  yGm.SetGlobalBuffer((__gm__ float*)y);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> loaded;
  TQue<TPosition::VECOUT, 1> computed;
  pipe.InitBuffer(loaded, 2, data.rowsPerTile * data.pitch * sizeof(float));
  pipe.InitBuffer(computed, 2, data.rowsPerTile * data.pitch * sizeof(float));

  const uint32_t rowBytes = data.columns * sizeof(float);
  const uint32_t gapBlocks = (data.pitch - data.columns) * sizeof(float) / ONE_BLK_SIZE;
  const uint64_t first = GetBlockIdx() * data.rowsPerCore;
  const uint64_t end = Std::min(first + data.rowsPerCore, data.rows);
  for (uint64_t row = first; row < end; row += data.rowsPerTile) {
    const uint16_t rows = Std::min(end - row, static_cast<uint64_t>(data.rowsPerTile));
    LocalTensor<float> from = loaded.AllocTensor<float>();
    DataCopyPad(from, xGm[row * data.columns], DataCopyExtParams{rows, rowBytes, 0, gapBlocks, 0},
                DataCopyPadExtParams<float>{});
    loaded.EnQue(from);

    from = loaded.DeQue<float>();
    LocalTensor<float> to = computed.AllocTensor<float>();
    asc_vf_call<Softmax>((__ubuf__ float*)to.GetPhyAddr(), (__ubuf__ float*)from.GetPhyAddr(), rows, data.columns,
                         data.pitch);
    computed.EnQue(to);
    loaded.FreeTensor(from);

    to = computed.DeQue<float>();
    DataCopyPad(yGm[row * data.columns], to, DataCopyExtParams{rows, rowBytes, gapBlocks, 0, 0});
    computed.FreeTensor(to);
  }
}
