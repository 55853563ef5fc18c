// The variables that a kernel declares in the chip's memories.
#pragma once

#include <cstdint>
#include <vector>

#include "belay/abi/kernel/arrays.h"
#include "check/footprints.h"

namespace belay::kernel {

// The chip puts them first, and a TPipe's buffers after them. They turn up one by one, so in UB they lie at the end.
struct StaticArray {
  const void* declaration;
  Space space;
  check::Range bytes;
  bool is_dynamic;
};

class Core;

// Reports it if the arrays, the dynamic memory and the threads' data cache do not fit together.
void check_ub_suffices(Core& core, SourceLocation where, uint64_t data_cache_bytes);

}  // namespace belay::kernel
