// The cube-tiling-invalid findings that a tiling function's result shows by itself.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

// Holds each TCubeTiling and convolution tiling in the data to the chip's cores and buffers, and to whole fractals.
// The page's other constraints are left to the kernel, since working operators edit their way around them.
void check_cube_tilings(Session& session, const BoundOperator& bound, const host::Tiling& tiling);

// The finding for a cube tiling that is handed over empty after GetTiling failed. It holds only if the kernel uses it.
std::optional<Finding> find_unfilled_cube_tiling(const host::Tiling& tiling);

}  // namespace belay::engine
