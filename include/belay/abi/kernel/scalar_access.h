// What the tensors call for single elements. Loops make these calls, so all the arguments fit in registers.
#pragma once

#include <cstdint>

#include "belay/abi/kernel/device.h"

#pragma GCC visibility push(default)
namespace belay::kernel {

struct ElementPlace {
  uint64_t address;
  uint64_t buffer;  // on the chip: its size in the high half, and its start in the low half
};

struct ElementUse {
  const char* file;
  uint64_t packed;

  static constexpr ElementUse of(SourceLocation where, Space space, DataType type) {
    return {where.file,
            static_cast<uint64_t>(type) << 40 | static_cast<uint64_t>(where.line) << 4 | static_cast<uint64_t>(space)};
  }
  constexpr SourceLocation where() const { return {file, static_cast<int>(packed >> 4 & UINT32_MAX)}; }
  constexpr Space space() const { return static_cast<Space>(packed & 0xF); }
  constexpr DataType type() const { return static_cast<DataType>(packed >> 40); }
};

// For the unsigned integers of 1, 2, 4 and 8 bytes.
template <typename Bits>
Bits get_value(ElementPlace place, ElementUse use);
template <typename Bits>
void set_value(ElementPlace place, ElementUse use, Bits value);

// Without hooks, Belay cannot see what the kernel does with these.
uint64_t local_pointer(ElementPlace place, Space space, bool has_hooks);
void* local_reference(ElementPlace place, ElementUse use, uint32_t bytes, bool has_hooks);

}  // namespace belay::kernel
#pragma GCC visibility pop
