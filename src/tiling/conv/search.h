// Choosing among the candidates by modelled time.
#pragma once

#include "cost/conv_cost.h"
#include "tiling/conv/candidates.h"
#include "tiling/search.h"

namespace belay::tiling::conv {

// The best candidates so far by their cycles, each with its own base block. A plan needs only one place.
template <size_t kPlaces>
using Ranking = Shortlist<Candidate, kPlaces>;

inline constexpr auto kHaveOneBlock = [](const Candidate& a, const Candidate& b) { return a.block == b.block; };

inline cost::ConvCuts cuts_of(const Space& space, const Block& block, const Buffers& buffers) {
  return {.base_m = block.m,
          .m_blocks = ceil_div(space.positions, block.m),
          .n_blocks = ceil_div(space.channels, block.n),
          .k_blocks = ceil_div(space.all_taps, block.taps),
          .l0_double = buffers.l0a == 2 && buffers.l0b == 2,
          .l0c_double = buffers.l0c == 2};
}

inline cost::ConvLoads loads_of(const Slabs& slabs, const Depths& depths, const Buffers& buffers) {
  return {ceil_div(slabs.count, depths.a), ceil_div(slabs.count, depths.b), buffers.l1a == 2, buffers.l1b == 2};
}

// Tries a bounded number of candidates, whatever the shape, and finds one whenever any fits.
template <size_t kPlaces>
void search_quickly(const Space& space, const cost::ConvCost& cost, Ranking<kPlaces>& ranking);

// Tries every candidate that has the pinned values.
template <size_t kPlaces>
void search_exhaustively(const Space& space, const cost::ConvCost& cost, const ConvPins& pins, int64_t block_channels,
                         Ranking<kPlaces>& ranking);

}  // namespace belay::tiling::conv
