// Raw accesses as a kernel that is built with the hooks makes them. Macros, so that a finding has the test's own line.
#pragma once

#include <cstdint>

extern "C" void belay_read4(void* pointer);
extern "C" void belay_write4(void* pointer);

#define RAW_LOAD(address)                 \
  [](auto* pointer) {                     \
    static_assert(sizeof(*pointer) == 4); \
    belay_read4(pointer);                 \
    return *pointer;                      \
  }(address)

#define RAW_STORE(address, value)                 \
  []<typename Word>(Word* pointer, Word stored) { \
    static_assert(sizeof(Word) == 4);             \
    belay_write4(pointer);                        \
    *pointer = stored;                            \
  }(address, value)
