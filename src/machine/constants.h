// Where a kernel's own `const __gm__` tables and static variables lie.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace belay::machine {

// The read-only parts of the loaded program or library that holds `address`.
std::vector<std::span<const uint8_t>> constants_beside(const void* address);

// The part of any loaded program or library that holds `address`, or the calling thread's variables of it that do.
std::span<const uint8_t> statics_at(uint64_t address);

// Whether a program or library that holds one of these has thread-local variables.
bool are_beside_thread_locals(const std::vector<std::span<const uint8_t>>& constants);

}  // namespace belay::machine
