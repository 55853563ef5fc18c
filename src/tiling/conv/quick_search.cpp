// Large base blocks win, so only those that fill a buffer are tried: a few widths of N, each with the sizes of K around
// the point where L0A rather than L0C starts to limit M. The winner's M and L1 depths are then varied.
#include <bit>

#include "tiling/conv/search.h"

namespace belay::tiling::conv {
namespace {

// Wider than this starves M, which pays only when a slice has so few positions that L0C would be left empty.
constexpr int64_t kWideN = 256;
constexpr int kWidthsOfN = 4;
constexpr int kSizesOfK = 3;
// If L1 leaves room for less N than this, giving up a second buffer may pay.
constexpr int64_t kAmpleN = 64;
// In launch times. The first load matters only to a run shorter than this.
constexpr double kShortRun = 100;

template <size_t kPlaces>
class QuickSearch {
 public:
  QuickSearch(const Space& space, const cost::ConvCost& cost, Ranking<kPlaces>& ranking)
      : space_(space), cost_(cost), ranking_(ranking) {}

  void run() {
    for (const Buffers& buffers : {Buffers{}, Buffers{.l1b = 1}, Buffers{.l1a = 1}, Buffers{.l1a = 1, .l1b = 1}}) {
      if (try_widths(buffers) >= std::min(space_.channels, kAmpleN)) break;
    }
    if (ranking_.empty()) try_widths({1, 1, 1, 1, 1});
    if (!ranking_.empty()) refine(Candidate(ranking_.best().item));
  }

 private:
  // Returns the widest N that fits.
  int64_t try_widths(const Buffers& buffers) {
    buffers_ = buffers;
    const int64_t l1b_room = space_.capacity.l1 - space_.l1a_bytes(kFractalRows, buffers);
    const int64_t l1_limit = l1b_room / space_.l1b_bytes(1, buffers);
    const int64_t l0c_elements = space_.capacity.l0c / kAccumulatorBytes;
    const int64_t l0_limit =
        whole_fractals(std::min({std::max(kWideN, l0c_elements / space_.most_m), kMaxBase,
                                 space_.capacity.l0b / (kTapBytes * buffers.l0b), l0c_elements / kFractalRows}));
    const int64_t limit = std::min(l1_limit, l0_limit);
    const int64_t widest = limit >= space_.channels ? space_.channels : whole_fractals(limit);
    if (widest <= 0) return 0;

    const TapLadder ladder = space_.tap_ladder(buffers);
    int64_t n = std::min(widest, evened(space_.channels, widest));
    for (int tried = 0; tried < kWidthsOfN; ++tried) {
      const double earlier_best = ranking_.best_score();
      try_sizes_of_k(n, ladder);
      // Time falls and then rises as N narrows.
      if (n <= kFractalRows || (!ranking_.empty() && ranking_.best_score() == earlier_best)) break;
      // The next power of two down, which divides the buffers exactly.
      const auto narrower = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(n - 1)));
      n = evened(space_.channels, narrower);
    }
    return widest;
  }

  void try_sizes_of_k(int64_t n, const TapLadder& ladder) {
    const int64_t l0c_m = space_.most_m_for_n(n, buffers_);
    const int64_t most_taps = space_.most_taps_for_n(n, buffers_);
    const int64_t free_taps = std::min(most_taps, space_.capacity.l0a / (l0c_m * kTapBytes * buffers_.l0a));
    int first = 0;
    while (first + 1 < ladder.size && ladder.rungs[first + 1] <= free_taps) ++first;
    bool settled = false;
    for (int rung = first; rung < std::min(ladder.size, first + kSizesOfK) && ladder.rungs[rung] <= most_taps; ++rung) {
      const int64_t taps = ladder.rungs[rung];
      settled |=
          try_block({evened(space_.positions, std::min(l0c_m, space_.most_m_for_taps(taps, buffers_))), n, taps});
    }
    // A base block of several windows needs as many in L1.
    for (int rung = first - 1; !settled && rung >= 0; --rung) settled = try_block({l0c_m, n, ladder.rungs[rung]});
  }

  // Shrinks M if L1 needs that. False if it might have won but cannot fit. That does not depend on the
  // number of places ranked, so asking for runners-up leads to the same winner.
  bool try_block(Block block) {
    cost::ConvCuts cuts = cuts_of(space_, block, buffers_);
    cost::Stages cycles = cost_.without_loads(cuts);
    const double least_cycles = cost_.least_with_loads(cycles, cuts);
    if (!ranking_.would_take(least_cycles)) return true;
    const bool cannot_win = least_cycles >= ranking_.best_score();

    const Slabs slabs = space_.slabs(block.taps);
    const int64_t room = space_.capacity.l1 / slabs.channel_blocks;
    const int64_t b_bytes = space_.l1b_bytes(block.n, buffers_);
    int64_t a_bytes = space_.l1a_bytes(block.m, buffers_);
    if (slabs.most_a == 0) return cannot_win;
    if (a_bytes + b_bytes > room) {
      block.m = space_.shrunk_m(block.m, room - b_bytes, buffers_);
      if (block.m == 0) return cannot_win;
      a_bytes = space_.l1a_bytes(block.m, buffers_);
      cuts = cuts_of(space_, block, buffers_);
      cycles = cost_.without_loads(cuts);
    }
    const int64_t common = std::min({slabs.count, slabs.most_a, room / (a_bytes + b_bytes)});
    const Depths depths = deepened(common, a_bytes, b_bytes, room, slabs);
    offer(block, depths, cost_.with_loads(cycles, cuts, loads_of(slabs, depths, buffers_)).total);
    return true;
  }

  // Both operands get `common` slabs, and the smaller as many times that as there is room for.
  static Depths deepened(int64_t common, int64_t a_bytes, int64_t b_bytes, int64_t room, const Slabs& slabs) {
    if (a_bytes < b_bytes) {
      const int64_t most = std::min({slabs.count, slabs.most_a, (room - common * b_bytes) / a_bytes});
      return {most / common * common, common};
    }
    return {common, std::min(slabs.count, (room - common * a_bytes) / b_bytes) / common * common};
  }

  void refine(const Candidate& leader) {
    buffers_ = leader.buffers;
    const Block& block = leader.block;
    const int64_t aligned_m = space_.row_aligned_m(
        std::min(space_.most_m_for_n(block.n, buffers_), space_.most_m_for_taps(block.taps, buffers_)));
    if (aligned_m != 0 && aligned_m != block.m) try_block({aligned_m, block.n, block.taps});
    try_shallower(Candidate(ranking_.best().item));
  }

  // Less of the larger operand leaves room for more of the smaller, and less of both shortens the first load.
  void try_shallower(const Candidate& leader) {
    const Block& block = leader.block;
    const Slabs slabs = space_.slabs(block.taps);
    const int64_t common = std::min(leader.depths.a, leader.depths.b);
    if (common == 1) return;
    const cost::ConvCuts cuts = cuts_of(space_, block, buffers_);
    const cost::Stages cycles = cost_.without_loads(cuts);
    const int64_t room = space_.capacity.l1 / slabs.channel_blocks;
    const int64_t a_bytes = space_.l1a_bytes(block.m, buffers_);
    const int64_t b_bytes = space_.l1b_bytes(block.n, buffers_);
    const int64_t copies = ceil_div(slabs.count, common);
    const int64_t fewer = std::min(ceil_div(slabs.count, copies), common - 1);
    const int64_t half = ceil_div(common, 2);
    const auto try_depths = [&](const Depths& depths) {
      offer(block, depths, cost_.with_loads(cycles, cuts, loads_of(slabs, depths, buffers_)).total);
    };
    try_depths(deepened(fewer, a_bytes, b_bytes, room, slabs));
    if (half < fewer) try_depths(deepened(half, a_bytes, b_bytes, room, slabs));
    if (cycles.total < kShortRun * cycles.start_up) try_depths({half, half});
  }

  void offer(const Block& block, const Depths& depths, double cycles) {
    ranking_.offer(cycles, {block, depths, buffers_}, kHaveOneBlock);
  }

  const Space& space_;
  const cost::ConvCost& cost_;
  Ranking<kPlaces>& ranking_;
  Buffers buffers_;
};

}  // namespace

// Flattened, since the calls and the structs that they pass cost many instructions.
template <size_t kPlaces>
[[gnu::flatten]] void search_quickly(const Space& space, const cost::ConvCost& cost, Ranking<kPlaces>& ranking) {
  QuickSearch<kPlaces>(space, cost, ranking).run();
}
template void search_quickly(const Space&, const cost::ConvCost&, Ranking<1>&);
template void search_quickly(const Space&, const cost::ConvCost&, Ranking<kMaxRunnersUp>&);

}  // namespace belay::tiling::conv
