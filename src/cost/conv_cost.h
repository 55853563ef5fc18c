// The cycles that one core takes over a convolution's gradient. The search calls these for every candidate, so what
// depends on the problem alone is worked out once, and the rest is inline.
#pragma once

#include <algorithm>
#include <cstdint>

#include "belay/tiling/conv3d_backprop_input.h"
#include "cost/rates.h"
#include "cost/stages.h"

namespace belay::cost {

// How one depth slice is cut into base blocks, for one depth of the kernel.
struct ConvCuts {
  int64_t base_m;
  int64_t m_blocks;
  int64_t n_blocks;
  int64_t k_blocks;
  bool l0_double;  // both L0A and L0B
  bool l0c_double;
};

// How the K of one base block reaches L1.
struct ConvLoads {
  int64_t a_copies;
  int64_t b_copies;
  bool a_double;
  bool b_double;
};

class ConvCost {
 public:
  // Reads the fields that restate the problem, and share_m.
  ConvCost(const tiling::ConvTiling& tiling, const tiling::Chip& chip);

  // Everything but the loads from memory, so the total is a lower bound.
  Stages without_loads(const ConvCuts& cuts) const {
    const auto m_blocks = static_cast<double>(cuts.m_blocks);
    const auto n_blocks = static_cast<double>(cuts.n_blocks);
    const double mmads = passes_ * m_blocks * n_blocks * static_cast<double>(cuts.k_blocks);
    Stages cycles{.start_up = start_cycles_,
                  .cube = arithmetic_cycles_ + mmads * rates_.mmad_cycles,
                  .l1_to_l0 = n_blocks * l0a_cycles_ + m_blocks * l0b_cycles_ + mmads * 2 * rates_.l0_load_cycles,
                  .write_out = result_cycles_ + slices_ * m_blocks * n_blocks * rates_.write_out_cycles,
                  .scalar = mmads * rates_.mdl_scalar_cycles};
    const double multiply =
        overlapped(joined(cycles.cube, cycles.l1_to_l0, cuts.l0_double, rates_), cycles.scalar, rates_);
    cycles.total = cycles.start_up + joined(multiply, cycles.write_out, cuts.l0c_double, rates_);
    return cycles;
  }

  // A closer bound: the weights' bytes, and each row of grad_output once for every block of N, all hidden.
  double least_with_loads(const Stages& cycles, const ConvCuts& cuts) const {
    const double b_sweeps = passes_ * (kernel_is_flat_ ? row_shares_ : static_cast<double>(cuts.m_blocks));
    const double loads = b_sweeps * weight_cycles_ + static_cast<double>(cuts.n_blocks) * least_rows_cycles_;
    return cycles.start_up + overlapped(cycles.total - cycles.start_up, loads, rates_);
  }

  Stages with_loads(Stages cycles, const ConvCuts& cuts, const ConvLoads& loads) const {
    const auto m_blocks = static_cast<double>(cuts.m_blocks);
    const auto n_blocks = static_cast<double>(cuts.n_blocks);
    const double a_copies = passes_ * n_blocks * m_blocks * static_cast<double>(loads.a_copies);
    const double a_cycles = n_blocks * out_rows_loaded(cuts) * out_row_cycles_ + a_copies * rates_.l1_load_cycles;
    const bool weights_stay = loads.b_copies == 1 && kernel_is_flat_;
    const double b_sweeps = passes_ * (weights_stay ? row_shares_ : m_blocks);
    const double b_copies = b_sweeps * n_blocks * static_cast<double>(loads.b_copies);
    const double b_cycles = b_sweeps * weight_cycles_ + b_copies * rates_.l1_load_cycles;

    // A second buffer hides every copy but the first.
    const double first = a_cycles / a_copies + b_cycles / b_copies;
    const double hidden =
        (loads.a_double ? a_cycles - a_cycles / a_copies : 0) + (loads.b_double ? b_cycles - b_cycles / b_copies : 0);
    cycles.memory_to_l1 = a_cycles + b_cycles;
    cycles.total =
        cycles.start_up + (cycles.memory_to_l1 - hidden) + overlapped(cycles.total - cycles.start_up, hidden, rates_);
    cycles.start_up += first;
    return cycles;
  }

 private:
  // Each block loads whole rows and their halo, so a row that blocks share is loaded by each of them.
  double out_rows_loaded(const ConvCuts& cuts) const {
    const int64_t rows = cuts.base_m % in_width_ == 0   ? in_height_
                         : in_width_ % cuts.base_m == 0 ? cuts.m_blocks
                                                        : in_height_ + cuts.m_blocks - 1;
    const auto m_blocks = static_cast<double>(cuts.m_blocks);
    return std::min((static_cast<double>(rows) + m_blocks * halo_rows_) / stride_height_, m_blocks * out_height_);
  }

  const Rates& rates_;
  double start_cycles_;
  int64_t in_height_;
  int64_t in_width_;
  double out_height_;
  double stride_height_;
  double halo_rows_;
  bool kernel_is_flat_;  // one deep, so that a share needs the same weights throughout
  double row_shares_;
  double slices_;  // of the result, over all batches
  double passes_;  // the pairs of a slice and a kernel depth that meet grad_output
  double arithmetic_cycles_;
  double l0a_cycles_;      // for each block of N
  double l0b_cycles_;      // for each block of M
  double out_row_cycles_;  // to load one row of grad_output, with all its channels, in every pass
  double weight_cycles_;   // to load one depth of the kernel
  double least_rows_cycles_;
  double result_cycles_;
};

// The tiling's fields must be in range.
Stages conv_stages(const tiling::ConvTiling& tiling, const tiling::Chip& chip);

}  // namespace belay::cost
