// Replaces one value by another in an array.
#pragma once

#include <cstdint>
#include <span>

namespace belay::numeric {

void replace(std::span<uint16_t> values, uint16_t from, uint16_t to);

}  // namespace belay::numeric
