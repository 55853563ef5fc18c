// CANN's CPU debugging mode: a program allocates global memory itself and runs a kernel on it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "kernel_operator.h"
#include "securec.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode;

inline void* GmAlloc(size_t size, BELAY_CALLER) {
  void* memory = belay::program::allocate_global(where, size);
#ifdef BELAY_KERNEL_TEST
  // Libraries' tests take new memory as their input of zeros.
  if (memory != nullptr) std::memset(memory, 0, size);
#endif
  return memory;
}
inline void GmFree(void* ptr, BELAY_CALLER) { belay::program::free_global(where, ptr); }

inline void SetKernelMode(KernelMode mode) {
  using belay::isa::KernelType;
  belay::program::set_kernel_mode(mode == KernelMode::AIV_MODE   ? KernelType::kVectorOnly
                                  : mode == KernelMode::AIC_MODE ? KernelType::kCubeOnly
                                  : mode == KernelMode::MIX_MODE ? KernelType::kMix1To2
                                                                 : KernelType::kMix1To1);
}

}  // namespace AscendC

#define ICPU_SET_TILING_KEY(key) ::belay::program::set_tiling_key(key)
#define ICPU_RUN_KF(kernel, blocks, ...) \
  (kernel(__VA_ARGS__), ::belay::program::launch_and_wait({__FILE__, __LINE__}, blocks))
