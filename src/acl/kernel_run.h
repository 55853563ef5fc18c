// One launch of a program's kernel, on all the memory that the program has allocated.
#pragma once

#include "acl/runtime.h"
#include "belay/detail/program.h"

namespace belay::acl {

struct KernelRun {
  program::Kernel kernel;
  program::Body cube_body = nullptr;
  const arch::Soc* soc = nullptr;
  uint32_t blocks = 0;
  std::vector<uint64_t> arguments;  // their bytes, in words so that pointers can be seen
  const void* workspace = nullptr;  // null unless the kernel says which argument it is
  uint64_t tiling_key = 0;
  std::vector<std::span<const uint8_t>> host_memory;  // that the kernel may read
};

// Findings go to the console. A crash ends the process.
aclError run_kernel(Runtime& runtime, const KernelRun& run);

}  // namespace belay::acl
