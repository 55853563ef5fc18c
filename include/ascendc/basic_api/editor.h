// What an editor's Clang reads before a source that launches kernels. It parses that as CUDA, for the sake of <<<>>>.
#pragma once

#include <new>

#pragma clang force_cuda_host_device begin
#include "basic_api/builtins.h"

#undef __global__
#define __global__ __attribute__((global))

// Clang makes each launch a call of one of these.
struct BelayLaunchArgument {
  BelayLaunchArgument() = default;
  template <typename T>
  BelayLaunchArgument(const T& /*value*/) {}
};
#define BELAY_CONFIGURE(name) \
  extern "C" int name(BelayLaunchArgument, BelayLaunchArgument = {}, BelayLaunchArgument = {}, BelayLaunchArgument = {})
BELAY_CONFIGURE(cudaConfigureCall);
BELAY_CONFIGURE(__cudaPushCallConfiguration);
#undef BELAY_CONFIGURE
