#include "tiling/conv/candidates.h"

#include <bit>

namespace belay::tiling::conv {
namespace {

constexpr int64_t kMaxL1aElementsOfK = 65535;
// Far above any part's buffers. It keeps made-up capacities from overflowing a product or a step.
constexpr int64_t kMaxBufferBytes = 8 << 20;

int64_t usable(int64_t bytes) { return std::clamp<int64_t>(bytes, 0, kMaxBufferBytes); }

int64_t small_factor(int64_t number) {
  for (const int64_t prime : {2, 3, 5, 7}) {
    if (number % prime == 0) return prime;
  }
  return number;
}

}  // namespace

Space::Space(const ConvTiling& restated, const BufferBytes& chip_capacity)
    : capacity{usable(chip_capacity.l1), usable(chip_capacity.l0a), usable(chip_capacity.l0b),
               usable(chip_capacity.l0c)},
      positions(int64_t{restated.in_height} * restated.in_width),
      channels(int64_t{restated.cin_blocks} * restated.block_channels),
      most_m(std::min(padded_to_fractals(positions), kMaxBase)),
      width(restated.in_width),
      halo_rows(int64_t{restated.kernel_height - 1} * restated.dilation_height),
      spread_rows(int64_t{restated.out_height - 1} * restated.stride_height + 1),
      l1_row_bytes(kTapBytes * restated.out_width * restated.stride_width),
      kernel_height(restated.kernel_height),
      kernel_width(restated.kernel_width),
      window(kernel_height * kernel_width),
      cout_blocks(restated.cout_blocks),
      all_taps(cout_blocks * window),
      most_taps(std::min(all_taps, kMaxBase / restated.block_channels)),
      most_l1a_channel_blocks(kMaxL1aElementsOfK / (window * restated.block_channels)) {}

bool Space::is_base_k(int64_t taps) const {
  return kernel_width % taps == 0 || (taps % kernel_width == 0 && window % taps == 0) || taps % window == 0;
}

// Parts of a kernel row, then rows, then windows.
TapLadder Space::tap_ladder(const Buffers& buffers) const {
  const int64_t most = std::min(most_taps, capacity.l0a / (kFractalRows * kTapBytes * buffers.l0a));
  TapLadder ladder;
  for (int64_t taps = 1; taps <= most;) {
    ladder.rungs[ladder.size++] = taps;
    if (taps == all_taps) break;
    taps = taps < kernel_width ? taps * small_factor(kernel_width / taps)
           : taps < window     ? taps * small_factor(window / taps)
                               : std::min(2 * taps, all_taps);
  }
  return ladder;
}

int64_t Space::row_aligned_m(int64_t most) const {
  const int64_t power_of_two = width & -width;
  if (width <= most) {
    const int64_t unit = width * (kFractalRows / std::min(power_of_two, kFractalRows));
    return most / unit * unit;
  }
  if (power_of_two < kFractalRows || most < kFractalRows) return 0;
  const int64_t fewest_parts = ceil_div(width, most);
  for (int64_t parts = fewest_parts; parts < fewest_parts + 3; ++parts) {
    if (width % (parts * kFractalRows) == 0) return width / parts;
  }
  return std::min(power_of_two, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(most))));
}

int64_t Space::shrunk_m(int64_t m, int64_t bytes, const Buffers& buffers) const {
  const int64_t rows = bytes / (l1_row_bytes * buffers.l1a) - halo_rows;
  if (rows < 1) return 0;
  const int64_t unaligned = rows < 2 ? 0 : whole_fractals(std::min(m, (rows - 1) * width - 1));
  return std::max(unaligned, row_aligned_m(std::min(m, rows * width)));
}

void Space::write(const Candidate& candidate, ConvTiling& tiling) const {
  const int64_t steps = slabs(candidate.block.taps).steps;
  tiling.base_m = candidate.block.m;
  tiling.base_n = candidate.block.n;
  tiling.base_k = candidate.block.taps * tiling.block_channels;
  tiling.share_cin = tiling.base_n;
  tiling.share_cin_blocks = tiling.base_n / tiling.block_channels;
  tiling.step_ka = candidate.depths.a * steps;
  tiling.step_kb = candidate.depths.b * steps;
  tiling.l0a_buffers = candidate.buffers.l0a;
  tiling.l0b_buffers = candidate.buffers.l0b;
  tiling.l0c_buffers = candidate.buffers.l0c;
  tiling.l1a_buffers = candidate.buffers.l1a;
  tiling.l1b_buffers = candidate.buffers.l1b;
}

}  // namespace belay::tiling::conv
