// Seeded random values for an input.
#pragma once

#include "cases/request.h"

namespace belay::cases {

// By msopst's names for them, in any letter case.
Result<Distribution> parse_distribution(std::string_view name);

// Also refuses a style that the range or the dtype cannot give, without drawing anything.
Result<Range> range_of(const std::string& name, const TensorType& tensor, const TensorSpec& spec,
                       const Request& request);

// Fills the tensor's buffer, as its spec and the request's ranges, styles and seed say.
Status draw_values(const Tensor& tensor, const TensorSpec& spec, const Request& request);

}  // namespace belay::cases
