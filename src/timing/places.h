// A coarse set of memory: pages of UB, the registers, the cube's memories, and whole global buffers.
#pragma once

#include <cstdint>

#include "isa/footprint.h"

namespace belay::timing {

struct Places {
  uint64_t local = 0;
  uint64_t global = 0;  // by a hash of the buffer's name, so that it means the same in another run

  // Empty for what no kernel changes: inputs, tiling data, constants and immediates.
  static Places of(const isa::Operand& operand);
  static Places of(const isa::Region& global_buffer);
  static constexpr Places everything() { return {~uint64_t{0}, ~uint64_t{0}}; }

  bool empty() const { return (local | global) == 0; }
  bool meets(const Places& other) const { return ((local & other.local) | (global & other.global)) != 0; }
  bool holds(const Places& other) const { return ((other.local & ~local) | (other.global & ~global)) == 0; }
  void add(const Places& other) {
    local |= other.local;
    global |= other.global;
  }
  bool operator==(const Places&) const = default;
};

}  // namespace belay::timing
