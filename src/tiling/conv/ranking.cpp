#include "tiling/conv/search.h"

namespace belay::tiling::conv {

void Ranking::enter(const Candidate& candidate, double cycles) {
  const auto has_same_block = [&](const Ranked& ranked) {
    const Block& block = ranked.candidate.block;
    return block.m == candidate.block.m && block.n == candidate.block.n && block.taps == candidate.block.taps;
  };
  // The newcomer displaces the one with its block, or else the last.
  size_t place = 0;
  while (place + 1 < places_.size() && !has_same_block(places_[place])) ++place;
  if (cycles >= places_[place].cycles) return;
  for (; place > 0 && cycles < places_[place - 1].cycles; --place) places_[place] = places_[place - 1];
  places_[place] = {candidate, cycles};
}

}  // namespace belay::tiling::conv
