// The cores add x and y into the workspace. The HCCL server then sums the workspaces of all ranks into z.
#include "all_reduce_add_tiling.h"
#include "kernel_operator.h"

using namespace AscendC;

__aicore__ inline GlobalTensor<float> TensorAt(GM_ADDR address, uint64_t offset) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(address) + offset);
  return tensor;
}

__aicore__ inline void AddTiles(GM_ADDR x, GM_ADDR y, GM_ADDR sums, uint64_t length) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, 2, 2 * TILE_LENGTH * sizeof(float));
  pipe.InitBuffer(out, 2, TILE_LENGTH * sizeof(float));
  for (uint64_t start = GetBlockIdx() * TILE_LENGTH; start < length; start += GetBlockNum() * TILE_LENGTH) {
    const auto count = static_cast<uint32_t>(min(length - start, uint64_t{TILE_LENGTH}));
    const DataCopyExtParams copy{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
    LocalTensor<float> both = in.AllocTensor<float>();
    DataCopyPad(both, TensorAt(x, start), copy, DataCopyPadExtParams<float>{});
    DataCopyPad(both[TILE_LENGTH], TensorAt(y, start), copy, DataCopyPadExtParams<float>{});
    in.EnQue(both);

    both = in.DeQue<float>();
    LocalTensor<float> sum = out.AllocTensor<float>();
    Add(sum, both, both[TILE_LENGTH], static_cast<int32_t>(count));
    in.FreeTensor(both);
    out.EnQue(sum);

    sum = out.DeQue<float>();
    DataCopyPad(TensorAt(sums, start), sum, copy);
    out.FreeTensor(sum);
  }
}

extern "C" __global__ __aicore__ void all_reduce_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                                     GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(AllReduceAddTilingData);
  GET_TILING_DATA(t, tiling);
  Hccl hccl;
  hccl.InitV2(GetHcclContext<HCCL_GROUP_ID_0>(), &t);
  hccl.SetCcTilingV2(offsetof(AllReduceAddTilingData, task));

  GM_ADDR sums = GetUserWorkspace(workspace);
  const uint64_t count = t.length;
  const HcclHandle task = hccl.AllReduce(sums, z, count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM);
  AddTiles(x, y, sums, t.length);
  SyncAll();  // every core has stored its tiles
  hccl.Commit(task);
  hccl.Wait(task);
  SyncAll();  // no core is still waiting
  hccl.Finalize();
}
