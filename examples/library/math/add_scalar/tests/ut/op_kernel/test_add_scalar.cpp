#include <gtest/gtest.h>

#include <algorithm>

#include "../../../op_kernel/add_scalar_tiling_data.h"
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void add_scalar(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling);

TEST(AddScalarKernel, AddsToEachElement) {
  constexpr uint64_t length = 100;
  auto* x = static_cast<float*>(AscendC::GmAlloc(length * sizeof(float)));
  auto* y = static_cast<float*>(AscendC::GmAlloc(length * sizeof(float)));
  auto* tiling = static_cast<AddScalarTilingData*>(AscendC::GmAlloc(sizeof(AddScalarTilingData)));
  std::fill_n(x, length, 2.0f);
  *tiling = {length, 64, 32, 0.5f};

  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(add_scalar, 2, reinterpret_cast<uint8_t*>(x), reinterpret_cast<uint8_t*>(y), nullptr,
              reinterpret_cast<uint8_t*>(tiling));
  EXPECT_EQ(std::count(y, y + length, 2.5f), length);
  AscendC::GmFree(x);
  AscendC::GmFree(y);
  AscendC::GmFree(tiling);
}
