// Values that lie in this process alone, such as expected ones.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/shape.h"

namespace belay::cases {

struct Array {
  TensorType type;
  std::vector<uint8_t> bytes;
};

struct ArrayView {
  ArrayView(TensorType its_type, std::span<const uint8_t> its_bytes) : type(std::move(its_type)), bytes(its_bytes) {}
  ArrayView(const Array& array) : ArrayView(array.type, array.bytes) {}

  TensorType type;
  std::span<const uint8_t> bytes;
};

// To a dtype that holds all its values.
Array widened(const ArrayView& array, DataType dtype);

}  // namespace belay::cases
