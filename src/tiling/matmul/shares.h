// Candidate ways to share a matmul among blocks.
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

}  // namespace belay::tiling::matmul
