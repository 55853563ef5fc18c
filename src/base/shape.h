// The dtype and dimensions of a tensor, within Belay's stated limits.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "base/result.h"

namespace belay {

using Shape = std::vector<int64_t>;

constexpr size_t kMaxRank = 25;  // what gert::Shape holds
constexpr uint64_t kMaxElements = uint64_t{1} << 56;

// Refuses negative dimensions and anything past the limits above.
Status validate(const Shape& shape);

// "8,2048", also in brackets. Empty text is a scalar.
Result<Shape> parse_shape(std::string_view text);

struct TensorType {
  DataType dtype = DataType::kFloat32;
  Shape shape;

  uint64_t elements() const;
  uint64_t bytes() const { return size_bytes(dtype, elements()); }
  bool operator==(const TensorType&) const = default;
};

// "float16[8,2048]"
std::string to_string(const TensorType& type);

}  // namespace belay
