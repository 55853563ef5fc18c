// What a core remembers between the calls of the register-level API.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "belay/abi/kernel/registers.h"

namespace belay::kernel::reg {

// Bytes that an unaligned store has held back.
struct HeldBack {
  const Leftover* leftover;
  Call call;
  uint32_t address;
  uint32_t end;
};

struct FunctionState {
  uint32_t depth = 0;
  SourceLocation where;
  // Of the function in hand, as if each were issued alone.
  uint64_t work_cycles = 0;
  uint64_t load_cycles = 0;
  uint64_t store_cycles = 0;
  std::vector<HeldBack> held_back;

  std::vector<uint32_t> squeezes;          // the bytes that each has kept, until a store takes them
  std::optional<uint64_t> squeezed_bytes;  // the register AR; nothing until the kernel clears it
};

}  // namespace belay::kernel::reg
