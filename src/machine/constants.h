// Where a kernel's own `const __gm__` tables lie.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace belay::machine {

// The read-only parts of the loaded program or library that holds `address`.
std::vector<std::span<const uint8_t>> constants_beside(const void* address);

// Whether a program or library that holds one of these has thread-local variables.
bool are_beside_thread_locals(const std::vector<std::span<const uint8_t>>& constants);

}  // namespace belay::machine
