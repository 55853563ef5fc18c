// CountPositive: length = how many elements of scores are above zero.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void count_positive(GM_ADDR scores, GM_ADDR length, GM_ADDR workspace,
                                                     GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  AscendC::GlobalTensor<float> scoresGm;
  AscendC::GlobalTensor<int64_t> lengthGm;
  scoresGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(scores), tilingData.total);
  lengthGm.SetGlobalBuffer(reinterpret_cast<__gm__ int64_t*>(length), 1);

  int64_t count = 0;
  for (uint64_t i = 0; i < tilingData.total; ++i) {
    if (scoresGm.GetValue(i) > 0) ++count;
  }
  lengthGm.SetValue(0, count);
  AscendC::DataCacheCleanAndInvalid<int64_t, AscendC::CacheLine::SINGLE_CACHE_LINE>(lengthGm);
}
