#pragma once

#include <cstdint>

// The number of blocks that the operator's tiling function chooses for that many floats, or 0 if it refuses them.
uint32_t BlocksFor(const char* opType, int64_t length);
