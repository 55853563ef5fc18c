// Whether a matmul problem makes sense, before any tiling is sought.
#pragma once

#include <optional>

#include "belay/tiling/matmul.h"

namespace belay::tiling::matmul {

// Of its shape and types, and of the chip: what the cost model needs.
std::optional<Reason> fault_of_description(const MatmulProblem& problem, const Chip& chip);

// Those, and of what it asks for.
std::optional<Reason> fault_of(const MatmulProblem& problem, const Chip& chip);

}  // namespace belay::tiling::matmul
