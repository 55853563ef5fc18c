// The slow search, over every share, base block and buffering, and a ladder of steps.
#pragma once

#include "tiling/matmul/stagings.h"

namespace belay::tiling::matmul {

// `to_beat` must itself be within the bounds. Empty if no tiling is.
std::optional<Scored> search_exhaustively(const MatmulProblem& problem, const Room& room, const cost::MatmulCost& cost,
                                          std::optional<Scored> to_beat);

}  // namespace belay::tiling::matmul
