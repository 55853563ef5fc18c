#include "cost/conv_cost.h"

#include "base/arithmetic.h"
#include "cost/element.h"

namespace belay::cost {
namespace {

constexpr double kChannelBlockBytes = 32;

// How many pieces of `piece` cover `total`, when none may straddle two shares.
uint64_t pieces(uint64_t total, uint64_t share, uint64_t piece) {
  return total / share * divide_up(share, piece) + divide_up(total % share, piece);
}

// Every depth of grad_output meets every depth of the kernel, except in the padding. Exact for unit stride and
// dilation, and close otherwise; it scales all tilings of a problem alike.
double depth_pairs(const tiling::ConvTiling& tiling) {
  const auto triangle = [](double side) { return side * (side + 1) / 2; };
  const double depths = tiling.out_depth;
  const double in_padding = (triangle(tiling.pad_front) + triangle(tiling.pad_back)) /
                            (static_cast<double>(tiling.stride_depth) * tiling.dilation_depth);
  return std::max(depths, depths * tiling.kernel_depth - in_padding);
}

// The stride's zeros go between the rows and columns in L1, which breaks a copy into short runs.
double row_cycles(const tiling::ConvTiling& tiling, const Rates& rates, double bytes_per_cycle) {
  const double position_cycles = kChannelBlockBytes / bytes_per_cycle;
  if (tiling.stride_width > 1) return tiling.out_width * std::max(position_cycles, rates.l1_row_cycles);
  return std::max(tiling.out_width * position_cycles, tiling.stride_height > 1 ? rates.l1_row_cycles : 0);
}

}  // namespace

ConvCost::ConvCost(const tiling::ConvTiling& tiling, const tiling::Chip& chip)
    : rates_(rates_of(chip)),
      start_cycles_(rates_.launch_cycles + rates_.core_start_cycles + rates_.dispatch_cycles * chip.cube_cores),
      in_height_(tiling.in_height),
      in_width_(tiling.in_width),
      out_height_(tiling.out_height),
      stride_height_(tiling.stride_height),
      halo_rows_((tiling.kernel_height - 1.0) * tiling.dilation_height),
      kernel_is_flat_(tiling.kernel_depth == 1),
      slices_(static_cast<double>(tiling.batch) * tiling.in_depth),
      passes_(tiling.batch * depth_pairs(tiling)) {
  const uint64_t positions = uint64_t{tiling.in_height} * tiling.in_width;
  const uint64_t channels = uint64_t{tiling.cin_blocks} * tiling.block_channels;
  const double element_bytes = kChannelBlockBytes / tiling.block_channels;
  const auto m = static_cast<double>(pieces(positions, tiling.share_m, kFractalRows) * kFractalRows);
  const auto n = static_cast<double>(round_up(channels, kFractalRows));
  const double k_bytes = kChannelBlockBytes * tiling.cout_blocks * tiling.kernel_height * tiling.kernel_width;
  // A core on its own has the whole chip's memory bandwidth, which on most parts is more than it can take in.
  const double bytes_per_cycle =
      std::min(rates_.l1_bytes_per_cycle, static_cast<double>(chip.hbm_bytes_per_cycle) * chip.cube_cores);
  const double macs_per_cycle = element_bytes > 2 ? rates_.float_macs_per_cycle : rates_.half_macs_per_cycle;

  row_shares_ = static_cast<double>(divide_up(positions, tiling.share_m));
  arithmetic_cycles_ = passes_ * m * n * (k_bytes / element_bytes) / macs_per_cycle;
  l0a_cycles_ = passes_ * m * k_bytes / rates_.l0a_bytes_per_cycle;
  l0b_cycles_ = passes_ * n * k_bytes / rates_.l0b_bytes_per_cycle;
  out_row_cycles_ = passes_ * tiling.cout_blocks * row_cycles(tiling, rates_, bytes_per_cycle);
  least_rows_cycles_ = std::min(static_cast<double>(in_height_) / stride_height_, out_height_) * out_row_cycles_;
  weight_cycles_ = static_cast<double>(channels) * k_bytes / bytes_per_cycle;
  result_cycles_ = slices_ * static_cast<double>(positions) * static_cast<double>(channels) * element_bytes /
                   rates_.write_out_bytes_per_cycle;
}

Stages conv_stages(const tiling::ConvTiling& tiling, const tiling::Chip& chip) {
  const uint64_t positions = uint64_t{tiling.in_height} * tiling.in_width;
  const uint64_t channels = uint64_t{tiling.cin_blocks} * tiling.block_channels;
  const uint64_t k = uint64_t{tiling.cout_blocks} * tiling.block_channels * tiling.kernel_height * tiling.kernel_width;
  const uint64_t k_blocks = divide_up(k, tiling.base_k);
  const ConvCuts cuts{.base_m = tiling.base_m,
                      .m_blocks = static_cast<int64_t>(pieces(positions, tiling.share_m, tiling.base_m)),
                      .n_blocks = static_cast<int64_t>(pieces(channels, tiling.share_cin, tiling.base_n)),
                      .k_blocks = static_cast<int64_t>(k_blocks),
                      .l0_double = tiling.l0a_buffers == 2 && tiling.l0b_buffers == 2,
                      .l0c_double = tiling.l0c_buffers == 2};
  const ConvCost cost(tiling, chip);
  return cost.with_loads(cost.without_loads(cuts), cuts,
                         {.a_copies = static_cast<int64_t>(divide_up(k_blocks, tiling.step_ka)),
                          .b_copies = static_cast<int64_t>(divide_up(k_blocks, tiling.step_kb)),
                          .a_double = tiling.l1a_buffers == 2,
                          .b_double = tiling.l1b_buffers == 2});
}

}  // namespace belay::cost
