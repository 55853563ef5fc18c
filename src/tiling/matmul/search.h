// The steps of the search: how the matmul is shared among blocks, the base blocks of a share, and their use of L1.
#pragma once

#include "tiling/matmul/candidate.h"

namespace belay::tiling::matmul {

struct Share {
  int64_t blocks;
  int64_t m, n, k;
};

// Kernels often assume that blocks divide the matrix, and base blocks the share. A score is multiplied by this for each
// of the two that does not hold. A caller who fixed the base block is the more likely to count on them, and one who
// handles a matrix on the chip nearly always does.
inline double irregularity_factor(const Room& room) {
  if (room.has_matrix_on_chip) return 1.5;
  return room.has_fixed_base() ? 1.1 : 1.02;
}

// An operand that the kernel puts into L1 itself is regular only when it is whole.
inline bool divides_matrix(const Share& share, const Room& room) {
  const auto divides = [](int64_t single, const Axis& axis) {
    return axis.is_placed_in_l1 ? single == axis.length : axis.length % single == 0;
  };
  return divides(share.m, room.m) && divides(share.n, room.n) && divides(share.k, room.k);
}

// The most promising, by a rough count of arithmetic and traffic. Never empty.
Shortlist<Share, 3> promising_shares(const Room& room, const cost::MatmulCost& cost);

using Blockings = Shortlist<Blocking, 2>;

// A blocking whose score is this much worse than the best is not worth looking at further.
constexpr double kBlockingMargin = 1.025;

// Offers those that fit, with rough scores.
void offer_bases(const Share& share, const Room& room, const cost::MatmulCost& cost, Blockings& best);

// The smallest base block allowed, which fits if any does.
Blocking smallest_blocking(const Share& share, const Room& room);

// What the score of a blocking is multiplied by; see irregularity_factor.
double irregularity_of(const Blocking& blocking, const Room& room);

struct Scored {
  Candidate candidate;
  double cycles;
};

// The best by the full cost model. There is none only if an operand that must be in L1 whole does not fit.
std::optional<Scored> best_staging(const Blocking& blocking, const Room& room, const cost::MatmulCost& cost);

// The slow search, over every share, base block and buffering, and a ladder of steps.
// `to_beat` must itself be within the bounds. Empty if no tiling is.
std::optional<Scored> search_exhaustively(const MatmulProblem& problem, const Room& room, const cost::MatmulCost& cost,
                                          std::optional<Scored> to_beat);

}  // namespace belay::tiling::matmul
