// Whether a matmul problem makes sense, before any tiling is sought.
#pragma once

#include <optional>

#include "belay/tiling/matmul.h"
#include "cost/element.h"

namespace belay::tiling::matmul {

// What baseK must be a multiple of.
inline int64_t base_k_unit(const MatmulProblem& problem) {
  if (problem.mode == MatmulMode::kMicroscaled || problem.mode == MatmulMode::kSparse) return 64;
  return !problem.a.transposed && problem.b.transposed ? cost::c0_of(problem) : cost::kFractalRows;
}

// Null if K may be split among blocks.
const char* why_k_is_whole(const MatmulProblem& problem, const Chip& chip);

// Of its shape and types, and of the chip: what the cost model needs.
std::optional<Reason> fault_of_description(const MatmulProblem& problem, const Chip& chip);

// Those, and of what it asks for.
std::optional<Reason> fault_of(const MatmulProblem& problem, const Chip& chip);

// As `plan`, for a caller that shows no estimate.
Answer<MatmulPlan> plan_without_estimate(const MatmulProblem& problem, const Chip& chip);

}  // namespace belay::tiling::matmul
