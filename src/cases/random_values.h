// Seeded random values for an input.
#pragma once

#include "cases/request.h"

namespace belay::cases {

// By msopst's names for them, in any letter case.
Result<Distribution> parse_distribution(std::string_view name);

// Fills the tensor's buffer, as its spec and the request's ranges and seed say.
Status draw_values(const Tensor& tensor, const TensorSpec& spec, const Request& request);

}  // namespace belay::cases
