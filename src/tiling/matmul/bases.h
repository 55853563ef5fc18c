// Candidate base blocks for one share.
#pragma once

#include "tiling/matmul/shares.h"

namespace belay::tiling::matmul {

using Blockings = Shortlist<Blocking, 2>;

// A blocking whose score is this much worse than the best is not worth looking at further.
constexpr double kBlockingMargin = 1.025;

// Offers those that fit, with rough scores.
void offer_bases(const Share& share, const Room& room, const cost::MatmulCost& cost, Blockings& best);

// The smallest base block allowed, which fits if any does.
Blocking smallest_blocking(const Share& share, const Room& room);

// What the score of a blocking is multiplied by; see irregularity_factor.
double irregularity_of(const Blocking& blocking, const Room& room);

}  // namespace belay::tiling::matmul
