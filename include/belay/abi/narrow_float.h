// The floating types of 8 and 4 bits. The library converts them, so that this header stays small.
#pragma once

#include <cstdint>
#include <type_traits>

#include "belay/abi/data_type.h"
#include "belay/abi/float16.h"

#pragma GCC visibility push(default)
namespace belay::fp {

float decode_narrow(DataType type, uint8_t bits);
// A type without infinities overflows to its NaN. One without NaN stops at its largest value, and takes NaN as 0.
uint8_t encode_narrow(DataType type, double value, Rounding rounding = Rounding::kNearestEven);

}  // namespace belay::fp
#pragma GCC visibility pop

namespace belay::fp {

// One of 8 bits, or a pair of 4 bits each. A pair converts to and from its first value.
template <DataType Type>
struct Narrow {
  static constexpr DataType kDataType = Type;

  Narrow() = default;
  template <typename T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0>
  constexpr Narrow(T value) : bits(is_plain_zero(value) ? 0 : encode_narrow(Type, static_cast<double>(value))) {}
  [[gnu::always_inline]] operator float() const { return decode_narrow(Type, bits); }

  uint8_t bits;

 private:
  // Kernels write it in constant expressions.
  template <typename T>
  static constexpr bool is_plain_zero(T value) {
    if constexpr (std::is_integral_v<T>) return value == 0;
    return false;
  }
};

}  // namespace belay::fp
