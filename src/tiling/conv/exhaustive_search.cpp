// Every candidate. It serves pins, which the quick search's shortcuts would miss, and is the measure of that search.
#include "tiling/conv/search.h"
#include "tiling/conv_pins.h"

namespace belay::tiling::conv {
namespace {

template <size_t kPlaces>
class ExhaustiveSearch {
 public:
  ExhaustiveSearch(const Space& space, const cost::ConvCost& cost, const ConvPins& pins, int64_t block_channels,
                   Ranking<kPlaces>& ranking)
      : space_(space), cost_(cost), pins_(pins), block_channels_(block_channels), ranking_(ranking) {}

  void run() {
    // As in the quick search, L0A and L0B give up their second buffers only if nothing else fits.
    const Buffers usual;
    for (const int64_t l0a : {usual.l0a, int64_t{1}}) {
      for (const int64_t l0b : {usual.l0b, int64_t{1}}) {
        if (ranking_.empty() && allows(pins_.l0a_buffers, l0a) && allows(pins_.l0b_buffers, l0b))
          try_l1_buffers(l0a, l0b, pins_.l0c_buffers == 2 ? 2 : usual.l0c);
      }
    }
  }

 private:
  void try_l1_buffers(int64_t l0a, int64_t l0b, int64_t l0c) {
    if (!allows(pins_.l0c_buffers, l0c)) return;
    for (const int64_t l1a : {2, 1}) {
      for (const int64_t l1b : {2, 1}) {
        if (allows(pins_.l1a_buffers, l1a) && allows(pins_.l1b_buffers, l1b)) try_blocks({l0a, l0b, l0c, l1a, l1b});
      }
    }
  }

  void try_blocks(const Buffers& buffers) {
    for (int64_t padded_n = std::min(padded_to_fractals(space_.channels), kMaxBase); padded_n > 0;
         padded_n -= kFractalRows) {
      const int64_t n = std::min(padded_n, space_.channels);
      if (!allows(pins_.base_n, n)) continue;
      for (int64_t taps = std::min(space_.most_taps, space_.most_taps_for_n(n, buffers)); taps > 0; --taps) {
        if (!space_.is_base_k(taps) || !allows(pins_.base_k, taps * block_channels_)) continue;
        for (int64_t m = std::min(space_.most_m_for_n(n, buffers), space_.most_m_for_taps(taps, buffers)); m > 0;
             m -= kFractalRows) {
          if (allows(pins_.base_m, m)) try_depths({m, n, taps}, buffers);
        }
      }
    }
  }

  void try_depths(const Block& block, const Buffers& buffers) {
    const cost::ConvCuts cuts = cuts_of(space_, block, buffers);
    const cost::Stages without_loads = cost_.without_loads(cuts);
    if (!ranking_.would_take(without_loads.total)) return;
    const Slabs slabs = space_.slabs(block.taps);
    const int64_t room = space_.capacity.l1 / slabs.channel_blocks;
    const int64_t a_bytes = space_.l1a_bytes(block.m, buffers);
    const int64_t b_bytes = space_.l1b_bytes(block.n, buffers);
    const auto offer_if_it_fits = [&](const Depths& depths) {
      if (depths.a > slabs.most_a || std::max(depths.a, depths.b) > slabs.count ||
          depths.a * a_bytes + depths.b * b_bytes > room)
        return false;
      if (allows(pins_.step_ka, depths.a * slabs.steps) && allows(pins_.step_kb, depths.b * slabs.steps)) {
        const double cycles = cost_.with_loads(without_loads, cuts, loads_of(slabs, depths, buffers)).total;
        ranking_.offer(cycles, {block, depths, buffers}, kHaveOneBlock);
      }
      return true;
    };
    for (int64_t common = 1; offer_if_it_fits({common, common}); ++common) {
      for (int64_t a = 2 * common; offer_if_it_fits({a, common});) a += common;
      for (int64_t b = 2 * common; offer_if_it_fits({common, b});) b += common;
    }
  }

  const Space& space_;
  const cost::ConvCost& cost_;
  const ConvPins& pins_;
  int64_t block_channels_;
  Ranking<kPlaces>& ranking_;
};

}  // namespace

template <size_t kPlaces>
void search_exhaustively(const Space& space, const cost::ConvCost& cost, const ConvPins& pins, int64_t block_channels,
                         Ranking<kPlaces>& ranking) {
  ExhaustiveSearch<kPlaces>(space, cost, pins, block_channels, ranking).run();
}
template void search_exhaustively(const Space&, const cost::ConvCost&, const ConvPins&, int64_t, Ranking<1>&);
template void search_exhaustively(const Space&, const cost::ConvCost&, const ConvPins&, int64_t,
                                  Ranking<kMaxRunnersUp>&);

}  // namespace belay::tiling::conv
