// Choosing among the candidates by modelled time.
#pragma once

#include <limits>
#include <span>

#include "cost/conv_cost.h"
#include "tiling/conv/candidates.h"

namespace belay::tiling::conv {

struct Ranked {
  Candidate candidate;
  double cycles = std::numeric_limits<double>::infinity();

  bool found() const { return candidate.block.m != 0; }
};

// The best candidates so far, best first, each with its own base block.
class Ranking {
 public:
  explicit Ranking(std::span<Ranked> places) : places_(places) {}

  const Ranked& best() const { return places_.front(); }
  double cycles_to_beat() const { return places_.back().cycles; }
  // `cycles` must be below cycles_to_beat().
  void enter(const Candidate& candidate, double cycles);

 private:
  std::span<Ranked> places_;
};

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
void search_quickly(const Space& space, const cost::ConvCost& cost, Ranking& ranking);

// Tries every candidate that has the pinned values.
void search_exhaustively(const Space& space, const cost::ConvCost& cost, const ConvPins& pins, int64_t block_channels,
                         Ranking& ranking);

}  // namespace belay::tiling::conv
