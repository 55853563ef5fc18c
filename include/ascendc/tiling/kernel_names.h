// The kernel's names that some of CANN's host headers bring in. Many sources of libraries have others of these names,
// so Belay asks for them only where a source does not compile without.
#pragma once

#ifdef BELAY_HOST_SIZES
#include <cstdint>

namespace AscendC {
constexpr uint32_t BLOCK_CUBE = 16;
constexpr uint32_t ONE_BLK_SIZE = 32;
}  // namespace AscendC
#endif

#ifdef BELAY_HOST_HALF
#include "belay/abi/float16.h"

using half = belay::fp::Half;
#endif
