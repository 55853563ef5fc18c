// What `belay` puts around the value in an assignment to a plain tiling struct's field. C++11.
#pragma once

#include "belay/abi/host/field_value.h"

namespace belay::host {

template <typename Field, typename From>
void note_assignment(std::true_type /*may_narrow*/, const char* field_name, From given, SourceLocation where) {
  FieldValue<Field>(given, where).take("", field_name);
}

template <typename Field, typename From>
void note_assignment(std::false_type /*may_narrow*/, const char* /*field_name*/, From /*given*/,
                     SourceLocation /*where*/) {}

// By value, since no reference binds to a bit-field or a packed member.
template <typename Field, typename From, typename std::enable_if<std::is_scalar<From>::value, int>::type = 0>
From assigned(const char* field_name, const char* file, int line, From given) {
  using Number = typename std::decay<Field>::type;
  note_assignment<Number>(
      std::integral_constant<bool, (std::is_integral<Number>::value && std::is_arithmetic<From>::value)>(), field_name,
      given, {file, line});
  return given;
}

template <typename Field, typename From,
          typename std::enable_if<!std::is_scalar<typename std::decay<From>::type>::value, int>::type = 0>
From&& assigned(const char* /*field_name*/, const char* /*file*/, int /*line*/, From&& given) {
  return static_cast<From&&>(given);
}

}  // namespace belay::host
