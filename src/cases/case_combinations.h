// The cases that one entry of a case file stands for, when its fields list several values.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cases/json_input.h"

namespace belay::cases {

constexpr size_t kMaxFiledCases = 100000;  // in one file

struct CaseCombination {
  std::string suffix;               // tells it from the others, such as "/2-float16/1-8x2048"
  std::array<size_t, 5> indices{};  // of its dtype, format, range, shape and distribution

  // The one value that a field of a tensor has here; null if the field is missing or empty.
  const Json& value_of(const Json& tensor, std::string_view field) const;
};

// The n-th dtype, format and range go together, as they do in an OpDef, if their lists are equally long. So does the
// n-th shape if the formats differ. All other lists combine freely.
Result<std::vector<CaseCombination>> combinations_of(const Json& description);

}  // namespace belay::cases
