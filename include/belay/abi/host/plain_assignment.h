// What `belay` puts around the value in an assignment to a plain tiling struct's field.
#pragma once

#include "belay/abi/host/field_value.h"

namespace belay::host {

// By value, since no reference binds to a bit-field or a packed member.
template <typename Field, typename From, std::enable_if_t<std::is_scalar_v<From>, int> = 0>
From assigned(const char* field_name, const char* file, int line, From given) {
  using Number = std::decay_t<Field>;
  if constexpr (std::is_integral_v<Number> && std::is_arithmetic_v<From>)
    FieldValue<Number>(given, {file, line}).take("", field_name);
  return given;
}

template <typename Field, typename From, std::enable_if_t<!std::is_scalar_v<std::decay_t<From>>, int> = 0>
From&& assigned(const char* /*field_name*/, const char* /*file*/, int /*line*/, From&& given) {
  return static_cast<From&&>(given);
}

}  // namespace belay::host
