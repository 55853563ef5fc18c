// The cycles that one core takes over a product in which one operand is an unfolded image: a convolution, or its
// gradient with respect to the weights.
#pragma once

#include <algorithm>

#include "belay/tiling/conv3d.h"
#include "cost/element.h"
#include "cost/stages.h"

namespace belay::cost {

enum class Side : uint8_t { kA, kB };

struct WindowedProduct {
  static constexpr int64_t kElementBytes = 2;
  static constexpr int64_t kPixelBytes = 32;

  // In the weights' gradient K counts the positions, and the image is B. Otherwise M does, and it is A.
  bool sums_positions = false;
  int64_t m = 0, n = 0, k = 0;  // only the positions are not whole fractals
  int64_t slices = 1;           // products of that size in one call, which have the same B
  tiling::ConvSplit split;      // into calls
  int64_t window = 0;           // the columns that one plane of the image unfolds into
  int64_t in_height = 0, in_width = 0, out_height = 0, out_width = 0;
  int64_t stride_height = 1;
  int64_t reach_height = 1;  // the rows that one window spans

  Side image() const { return sums_positions ? Side::kB : Side::kA; }
  int64_t positions() const { return sums_positions ? k : m; }
  int64_t columns() const { return sums_positions ? n : k; }

  // The most rows of the image that a run of positions needs. Only the gradient's calls start where a row does.
  int64_t rows_for(int64_t count) const {
    const int64_t out_rows = sums_positions ? most_touched(count, out_width) : ceil_div(count - 1, out_width) + 1;
    return std::min(in_height, (std::min(out_rows, out_height) - 1) * stride_height + reach_height);
  }

  // Of one buffer of L1, which holds `own` of M or N and `depth` of K.
  int64_t stage_bytes(Side side, int64_t own, int64_t depth) const {
    if (side != image()) return own * depth * kElementBytes;
    const int64_t planes = std::min(most_touched(sums_positions ? own : depth, window), ceil_div(columns(), window));
    return planes * rows_for(sums_positions ? depth : own) * in_width * kPixelBytes;
  }

  // How many runs of `unit` a piece touches, when pieces lie end to end.
  static int64_t most_touched(int64_t piece, int64_t unit) {
    return piece % unit == 0 ? piece / unit : unit % piece == 0 ? 1 : piece / unit + 2;
  }
};

// How one operand reaches L1.
struct StageLoads {
  double cycles = 0;
  double first_cycles = 0;   // of one copy
  double hidden_cycles = 0;  // behind the arithmetic
};

class WindowedCost {
 public:
  WindowedCost(const WindowedProduct& product, const tiling::Chip& chip);

  // Everything but the loads from memory, so the total is a lower bound. It reads neither steps nor L1's buffers.
  Stages without_loads(const tiling::ConvBlocks& blocks) const;
  // A closer bound: each operand is loaded once, and that is hidden.
  double least_with_loads(const Stages& cycles) const;
  StageLoads loads(Side side, const tiling::ConvBlocks& blocks) const;
  Stages with_loads(Stages cycles, const StageLoads& a, const StageLoads& b) const;

  Stages of(const tiling::ConvBlocks& blocks) const {
    return with_loads(without_loads(blocks), loads(Side::kA, blocks), loads(Side::kB, blocks));
  }

 private:
  double image_bytes(int64_t positions_at_once, int64_t columns_at_once) const;

  const WindowedProduct& product_;
  const Rates& rates_;
  double start_cycles_;
  double calls_;
  double bytes_per_cycle_;
  double least_load_cycles_;
};

}  // namespace belay::cost
