// Candidate ways to share a matmul among blocks.
#pragma once

#include "tiling/matmul/candidate.h"

namespace belay::tiling::matmul {

struct Share {
  int64_t blocks;
  int64_t m, n, k;
};

// Kernels often assume that blocks divide the matrix, and base blocks the share. A score is multiplied by this for each
// of the two that does not hold. A caller who fixed the base block is the more likely to count on them.
inline double irregularity_factor(const Room& room) {
  return room.m.base_min == room.m.base_max || room.n.base_min == room.n.base_max ? 1.1 : 1.02;
}

inline bool divides_matrix(const Share& share, const Room& room) {
  return room.m.length % share.m == 0 && room.n.length % share.n == 0 && room.k.length % share.k == 0;
}

// The most promising, by a rough count of arithmetic and traffic. Never empty.
Shortlist<Share, 3> promising_shares(const Room& room, const cost::MatmulCost& cost);

}  // namespace belay::tiling::matmul
