// Each cube core computes one share of C. No vector core takes part.
#define ASCENDC_CUBE_ONLY
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

using HalfMatrix = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using FloatMatrix = MatmulType<TPosition::GM, CubeFormat::ND, float>;

// The argument allows rows of more than 65,535 elements. The 310B has only the Norm template.
constexpr MatmulConfig CONFIG = __NPU_ARCH__ == 3002 ? GetNormalConfig(true) : GetMDLConfig(true);

template <typename T>
__aicore__ inline GlobalTensor<T> TensorAt(GM_ADDR address, int64_t offset) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + offset);
  return tensor;
}

extern "C" __global__ __aicore__ void matmul_bias(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c, GM_ADDR workspace,
                                                  GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  const TCubeTiling& cube = tilingData.cube;
  TPipe pipe;
  Matmul<HalfMatrix, HalfMatrix, FloatMatrix, FloatMatrix, CONFIG> product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &cube);

  const int64_t rowShares = (static_cast<int64_t>(cube.M) + cube.singleCoreM - 1) / cube.singleCoreM;
  const int64_t row = GetBlockIdx() % rowShares * cube.singleCoreM;
  const int64_t column = GetBlockIdx() / rowShares * cube.singleCoreN;
  product.SetTail(min(cube.M - row, cube.singleCoreM), min(cube.N - column, cube.singleCoreN));
  product.SetTensorA(TensorAt<half>(a, row * cube.Ka));
  product.SetTensorB(TensorAt<half>(b, column));
  product.SetBias(TensorAt<float>(bias, column));
  product.IterateAll(TensorAt<float>(c, row * cube.N + column));
  product.End();
}
