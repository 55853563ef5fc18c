// Take, with the SIMT threads of the 950. Each thread reads global memory by itself.
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"
#include "take_tiling.h"

__simt_vf__ __launch_bounds__(THREADS) inline void Gather(__gm__ float* y, __gm__ const float* x,
                                                          __gm__ const int32_t* index, uint32_t count) {
  for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) y[i] = x[index[i]];
}

extern "C" __global__ __aicore__ void take(GM_ADDR x, GM_ADDR index, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(TakeTiling);
  GET_TILING_DATA(data, tiling);
  asc_vf_call<Gather>(dim3(THREADS), (__gm__ float*)y, (__gm__ const float*)x, (__gm__ const int32_t*)index,
                      data.count);
}
