// The tiling key chooses between two builds of the same product.
#define ASCENDC_CUBE_ONLY
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

using HalfMatrix = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using FloatMatrix = MatmulType<TPosition::GM, CubeFormat::ND, float>;

constexpr MatmulConfig WithSeparateBanks(MatmulConfig config) {
  config.enableL1BankConflictOptimise = true;
  return config;
}

constexpr MatmulConfig CFG_SEPARATE_BANKS = WithSeparateBanks(CFG_MDL);

template <typename T>
__aicore__ inline GlobalTensor<T> TensorAt(GM_ADDR address, int64_t offset) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + offset);
  return tensor;
}

template <const MatmulConfig& CONFIG>
__aicore__ inline void MultiplyShare(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c, const TCubeTiling& cube) {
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

extern "C" __global__ __aicore__ void matmul_l1_bank(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c, GM_ADDR workspace,
                                                     GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  if (TILING_KEY_IS(1)) {
    MultiplyShare<CFG_MDL>(a, b, bias, c, tilingData.cube);
  } else if (TILING_KEY_IS(2)) {
    MultiplyShare<CFG_SEPARATE_BANKS>(a, b, bias, c, tilingData.cube);
  }
}
