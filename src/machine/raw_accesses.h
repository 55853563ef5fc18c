// Finds out what a raw pointer of the kernel points at: its own stack, a buffer, or nothing that it may touch.
#pragma once

#include <cstdint>
#include <vector>

#include "check/footprints.h"

namespace belay::machine {

class Core;

class RawAccesses {
 public:
  explicit RawAccesses(Core& core) : core_(core) {}

  // The kernel's frames lie below `stack_top`, and its accesses are watched from now on.
  void begin(const void* stack_top);
  static void end();

  // The kernel has a pointer into this buffer on the chip. Without one, it can get there only by an overrun.
  void note_pointer(isa::Space space, check::Range buffer);

  // The latest that holds the bytes, or else the one that they have most likely run out of.
  check::Range buffer_of(isa::Space space, check::Range bytes) const;

  bool is_on_stack(uint64_t address) const {
    return address >= reinterpret_cast<uint64_t>(__builtin_frame_address(0)) && address < stack_top_;
  }

  // Called before the access, by the instruction before `return_address`.
  void touch(uint64_t return_address, uint64_t site, uint64_t address, uint64_t bytes, bool stores);

 private:
  struct Pointed {
    isa::Space space;
    check::Range buffer;
  };

  void meet_pattern(uint64_t return_address, uint64_t address, uint64_t bytes);
  check::Range host_memory_at(uint64_t address);

  Core& core_;
  uint64_t stack_top_ = 0;
  uint64_t pointers_taken_ = 0;
  std::vector<Pointed> pointed_;  // oldest first
  std::vector<check::Range> host_memory_;
};

}  // namespace belay::machine
