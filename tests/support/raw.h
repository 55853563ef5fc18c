// Raw accesses as a kernel that is built with the hooks makes them.
#pragma once

#include <cstdint>

extern "C" void belay_read4(void* pointer);
extern "C" void belay_write4(void* pointer);

namespace belay::test {

template <typename T>
[[gnu::always_inline]] inline T raw_load(T* pointer) {
  static_assert(sizeof(T) == 4);
  belay_read4(pointer);
  return *pointer;
}

template <typename T>
[[gnu::always_inline]] inline void raw_store(T* pointer, T value) {
  static_assert(sizeof(T) == 4);
  belay_write4(pointer);
  *pointer = value;
}

}  // namespace belay::test
