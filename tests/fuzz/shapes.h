// What must hold for any text that is given as a shape, a tensor, a range or a sweep's dimension.
#pragma once

#include <algorithm>

#include "cases/request.h"
#include "search/sweep/dimension.h"

namespace belay::fuzz {

inline Status check_type(const TensorType& type) {
  BELAY_TRY(validate(type.shape));
  long double bits = size_bits(type.dtype);
  for (const int64_t dimension : type.shape) bits *= static_cast<long double>(dimension);
  if (static_cast<long double>(type.bytes()) * 8 < bits) return error("the size of {} wraps", to_string(type));
  if (BELAY_TRY(parse_shape(fmt::to_string(fmt::join(type.shape, ",")))) != type.shape)
    return error("{} is not read as it is written", to_string(type));
  return {};
}

inline Status check_dimension(const search::Dimension& dimension) {
  const std::string text = to_string(dimension);
  if (to_string(BELAY_TRY(search::parse_dimension(BELAY_TRY(cases::parse_named(text))))) != text)
    return error("{} is not read as written", text);
  const int64_t last = dimension.count() - 1;
  if (last < 0 || dimension.at(0) != dimension.low || dimension.at(last) != dimension.high)
    return error("{} misses an end", text);
  if (dimension.index_of(dimension.at(last / 2)) != last / 2) return error("{} is misnumbered", text);
  return {};
}

// Putting a value in a name's place changes no result.
inline Status check_expression(std::string_view text) {
  const std::vector<search::Dimension> dimensions{{.name = "n"}, {.name = "big"}};
  const search::Point point{17, int64_t{kMaxElements}};
  const search::Bindings names(dimensions, point);
  const std::optional<int64_t> value = names.evaluate(text);
  const std::string substituted = names.substitute(text);
  if (value && names.evaluate(substituted) != value) return error("'{}' is not '{}'", text, substituted);
  return {};
}

inline Status check_shapes(std::string_view text) {
  if (const auto shape = parse_shape(text)) BELAY_TRY(check_type({DataType::kComplex128, *shape}));
  const auto named = cases::parse_named(text);
  if (!named) return check_expression(text);
  if (const auto output = cases::parse_output(*named)) BELAY_TRY(check_type(output->type));
  // An input may name a file, which is then opened.
  if (text.find('/') == std::string_view::npos) {
    if (const auto input = cases::parse_input(*named)) BELAY_TRY(check_type(input->type));
  }
  if (const auto range = cases::parse_range(*named); range && !(range->low <= range->high))
    return error("'{}' is an empty range", text);
  if (const auto dimension = search::parse_dimension(*named)) BELAY_TRY(check_dimension(*dimension));
  return check_expression(text);
}

}  // namespace belay::fuzz
