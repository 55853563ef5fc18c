// Checks a convolution and restates it in the kernel's fields.
#pragma once

#include <optional>

#include "belay/tiling/conv3d_backprop_input.h"

namespace belay::tiling::conv {

// Sets every field that the search does not choose, or says what is wrong with the problem.
std::optional<Reason> restate(const ConvProblem& problem, ConvTiling& tiling);

// What buffer_use gives, for a tiling whose fields are known to be in range.
BufferBytes buffer_bytes(const ConvTiling& tiling);

}  // namespace belay::tiling::conv
