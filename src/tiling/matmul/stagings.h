// Candidate uses of L1 for one blocking.
#pragma once

#include "tiling/matmul/candidate.h"

namespace belay::tiling::matmul {

struct Scored {
  Candidate candidate;
  double cycles;
};

// The best by the full cost model. There is none only if an operand that must be in L1 whole does not fit.
std::optional<Scored> best_staging(const Blocking& blocking, const Room& room, const cost::MatmulCost& cost);

}  // namespace belay::tiling::matmul
