// What the declaration of a variable in one of the chip's memories becomes, such as `__ubuf__ float tile[64];`.
#pragma once

#include <cstdint>
#include <type_traits>

#include "belay/abi/kernel/device.h"

#pragma GCC visibility push(default)
namespace belay::kernel {

// The same place each time for one `declaration`. With no bytes, it is the memory that the launch has asked for.
void* place_array(Space space, const void* declaration, uint64_t bytes, uint64_t alignment_bytes, SourceLocation where);

}  // namespace belay::kernel
#pragma GCC visibility pop

namespace belay::kernel {

template <typename T>
T& placed(Space space, const void* declaration, SourceLocation where = SourceLocation::here()) {
  if constexpr (std::is_array_v<T> && std::extent_v<T> == 0) {
    return *static_cast<T*>(place_array(space, declaration, 0, 1, where));
  } else {
    return *static_cast<T*>(place_array(space, declaration, sizeof(T), alignof(T), where));
  }
}

// Outside a function, where there is no core yet whose memory a reference could be bound to.
template <typename T>
struct PlacedLater {
  using Element = std::remove_extent_t<T>;

  operator Element*() const { return placed<T>(space, this, where); }
  template <typename Other>
  explicit operator Other*() const {
    return reinterpret_cast<Other*>(static_cast<Element*>(*this));
  }

  Space space;
  SourceLocation where;
};

}  // namespace belay::kernel
