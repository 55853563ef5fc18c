#include "base/shape.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/text.h"

namespace belay {

Status validate(const Shape& shape) {
  if (shape.size() > kMaxRank) return error("a shape has {} dimensions; the limit is {}", shape.size(), kMaxRank);
  uint64_t elements = 1;
  for (const int64_t dimension : shape) {
    if (dimension < 0) return error("shape [{}] has a negative dimension", fmt::join(shape, ","));
    if (__builtin_mul_overflow(elements, std::max<int64_t>(dimension, 1), &elements) || elements > kMaxElements) {
      return error("shape [{}] is past the limit of 2^56 elements", fmt::join(shape, ","));
    }
  }
  return {};
}

Result<Shape> parse_shape(std::string_view text) {
  std::string_view list = unbracketed(text);
  if (list.size() > 1 && list.ends_with(',')) list.remove_suffix(1);
  Shape shape;
  for (const std::string_view piece : split(list, ',')) {
    const auto dimension = parse_number<int64_t>(piece);
    if (!dimension) {
      return error("'{}' in shape '{}' is not a whole number within the limit of 2^56; write a shape as 8,2048", piece,
                   text);
    }
    shape.push_back(*dimension);
  }
  BELAY_TRY(validate(shape));
  return shape;
}

uint64_t TensorType::elements() const {
  return std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies<>());
}

std::string to_string(const TensorType& type) {
  return fmt::format("{}[{}]", name_of(type.dtype), fmt::join(type.shape, ","));
}

}  // namespace belay
