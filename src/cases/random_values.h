// Seeded random values for an input.
#pragma once

#include "engine/tensor.h"

namespace belay::runner {

// By msopst's names for them, in any letter case.
Result<Distribution> parse_distribution(std::string_view name);

// Fills the tensor's buffer, as its source and the request's ranges and seed say.
Status draw_values(const Tensor& tensor, const Request& request);

}  // namespace belay::runner
