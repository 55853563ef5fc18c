// For callers who want only the tiling of a plan. It spares them the estimate.
#pragma once

#include "belay/tiling/conv3d_backprop_input.h"

namespace belay::tiling::conv {

Answer<ConvTiling> choose(const ConvProblem& problem, const Chip& chip);

}  // namespace belay::tiling::conv
