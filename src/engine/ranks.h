// Gives each rank of a case its own tensors.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

// The graph has been bound for one rank. Afterwards each name stands for a list, with a tensor for each rank.
Status spread_over_ranks(Graph& graph, uint32_t ranks);

}  // namespace belay::engine
