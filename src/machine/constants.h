// Where a kernel's own `const __gm__` tables lie.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace belay::machine {

// The read-only parts of the loaded program or library that holds `address`.
std::vector<std::span<const uint8_t>> constants_beside(const void* address);

}  // namespace belay::machine
