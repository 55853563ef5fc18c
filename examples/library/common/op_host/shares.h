#pragma once

#include <cstdint>

namespace common {
// The elements that each core takes: whole tiles, and as few as can be.
uint64_t ShareLength(uint64_t totalLength, uint64_t tileLength, uint64_t coreCount);
}  // namespace common
