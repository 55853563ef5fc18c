// The tilings that the kernel can run on one chip: which sizes exist, and how much of each buffer they take.
//
// K is counted in taps. A tap is one position of the kernel's window for one block of output channels, 32 bytes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "belay/tiling/conv3d_backprop_input.h"
#include "cost/element.h"

namespace belay::tiling::conv {

using cost::ceil_div;
using cost::kAccumulatorBytes;
using cost::kFractalRows;

constexpr int64_t kTapBytes = 32;
constexpr int64_t kMaxBase = 4080;  // the cube's instruction has 12 bits for each size

constexpr int64_t whole_fractals(int64_t size) { return size & -kFractalRows; }
constexpr int64_t padded_to_fractals(int64_t size) { return whole_fractals(size + kFractalRows - 1); }

// The least size that cuts `total` into as few blocks as `most` does.
constexpr int64_t evened(int64_t total, int64_t most) {
  return padded_to_fractals(ceil_div(total, ceil_div(total, most)));
}

// The defaults are the only L0 arrangement in the vendor's recorded tilings.
struct Buffers {
  int64_t l0a = 2;
  int64_t l0b = 2;
  int64_t l0c = 1;
  int64_t l1a = 2;
  int64_t l1b = 2;
};

struct Block {
  int64_t m = 0;
  int64_t n = 0;
  int64_t taps = 0;

  bool operator==(const Block&) const = default;
};

// L1 is filled in slabs: the least K that is both whole windows and whole base blocks.
struct Slabs {
  int64_t channel_blocks;  // in one slab
  int64_t steps;           // base blocks in one slab
  int64_t count;           // in the whole of K
  int64_t most_a;          // that the load to L0A can index
};

// The slabs in one buffer of L1. One number divides the other.
struct Depths {
  int64_t a = 0;
  int64_t b = 0;
};

struct Candidate {
  Block block;
  Depths depths;
  Buffers buffers;
};

// A short rising list of base K sizes.
struct TapLadder {
  int64_t rungs[10];
  int size = 0;
};

struct Space {
  Space(const ConvTiling& restated, const BufferBytes& chip_capacity);

  // The most rows of grad_output, with the stride's zeros, that a block of `m` positions needs in L1.
  int64_t l1_rows(int64_t m) const {
    const int64_t partial_rows = m % width == 0 ? 0 : width % m == 0 ? 1 : 2;
    return std::min(m / width + partial_rows + halo_rows, spread_rows);
  }
  // For one block of output channels.
  int64_t l1a_bytes(int64_t m, const Buffers& buffers) const { return l1_rows(m) * l1_row_bytes * buffers.l1a; }
  int64_t l1b_bytes(int64_t n, const Buffers& buffers) const { return n * window * kTapBytes * buffers.l1b; }

  // The largest sizes that the L0 buffers allow.
  int64_t most_m_for_n(int64_t n, const Buffers& buffers) const {
    return std::min(most_m, whole_fractals(capacity.l0c / (padded_to_fractals(n) * kAccumulatorBytes * buffers.l0c)));
  }
  int64_t most_m_for_taps(int64_t taps, const Buffers& buffers) const {
    return whole_fractals(capacity.l0a / (taps * kTapBytes * buffers.l0a));
  }
  int64_t most_taps_for_n(int64_t n, const Buffers& buffers) const {
    return capacity.l0b / (padded_to_fractals(n) * kTapBytes * buffers.l0b);
  }

  Slabs slabs(int64_t taps) const {
    const int64_t channel_blocks = taps > window ? taps / window : 1;
    return {channel_blocks, taps < window ? window / taps : 1, ceil_div(cout_blocks, channel_blocks),
            most_l1a_channel_blocks / channel_blocks};
  }

  bool is_base_k(int64_t taps) const;
  TapLadder tap_ladder(const Buffers& buffers) const;
  // A size up to `most` whose blocks are whole rows or tile one row, which saves rows of L1; 0 if none is found.
  int64_t row_aligned_m(int64_t most) const;
  // A size below `m` for which one block of output channels takes at most `bytes` of L1; 0 if there is none.
  int64_t shrunk_m(int64_t m, int64_t bytes, const Buffers& buffers) const;
  void write(const Candidate& candidate, ConvTiling& tiling) const;

  BufferBytes capacity;
  int64_t positions;  // of one slice
  int64_t channels;   // in whole blocks
  int64_t most_m;
  int64_t width;
  int64_t halo_rows;
  int64_t spread_rows;
  int64_t l1_row_bytes;
  int64_t kernel_height;
  int64_t kernel_width;
  int64_t window;  // in taps
  int64_t cout_blocks;
  int64_t all_taps;
  int64_t most_taps;
  int64_t most_l1a_channel_blocks;
};

}  // namespace belay::tiling::conv
