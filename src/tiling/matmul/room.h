// Legality as the searches see it: what sizes are allowed, and what fits in the buffers.
#pragma once

#include <algorithm>
#include <optional>

#include "belay/tiling/matmul.h"
#include "cost/matmul_cost.h"

namespace belay::tiling::matmul {

using cost::Blocking;
using cost::ceil_div;
using cost::ceil_to;
using cost::Cut;
using cost::Staging;

// The rules of M, N or K.
struct Axis {
  int64_t length;
  int64_t single_unit;  // a share that is not the whole axis is a multiple of this
  int64_t single_min, single_max;
  int64_t legal_base_unit;
  int64_t base_unit;  // a multiple of that, which wastes nothing on padding; a power of two
  int64_t base_min, base_max;
  bool is_placed_in_l1 = false;

  int64_t padded(int64_t base) const { return (base + base_unit - 1) & -base_unit; }

  // The smallest share that needs no more than this many blocks; 0 if there is none.
  int64_t single_for(int64_t blocks) const {
    const int64_t single = std::min(length, ceil_to(std::max(ceil_div(length, blocks), single_min), single_unit));
    if (single <= single_max) return single;
    return ceil_div(length, single_max) <= blocks ? single_max : 0;
  }
};

class Room {
 public:
  // The problem must have no fault.
  Room(const MatmulProblem& problem, const Chip& chip);

  // Why not even the smallest blocks will do, if they will not. The other functions assume that they will.
  std::optional<Reason> obstacle() const;

  // The bytes in L1 of one base block of each operand.
  int64_t a_block_bytes(const Blocking& blocking) const {
    return l1_bytes_of(m.padded(blocking.m.base), blocking.k.base);
  }
  int64_t b_block_bytes(const Blocking& blocking) const {
    return l1_bytes_of(n.padded(blocking.n.base), blocking.k.base);
  }

  // What the bias and the scales leave.
  int64_t l1_bytes_for_operands(int64_t base_n) const { return limit.l1 - base_n * l1_bytes_per_column_; }

  // The largest base_m * base_n, with one buffer in L0C.
  int64_t max_c_elements() const { return max_c_elements_; }
  bool fits_two_in_l0c(int64_t base_m, int64_t base_n) const {
    return 2 * cost::kAccumulatorBytes * base_m * base_n <= limit.l0c;
  }

  // Not rounded; 0 or less if there is no room.
  int64_t max_base_k(int64_t base_m, int64_t base_n, int64_t l0a_buffers, int64_t l0b_buffers,
                     int64_t l1_buffers) const {
    const int64_t a_bits = m.padded(base_m) * bits_;
    const int64_t b_bits = n.padded(base_n) * bits_;
    const int64_t l1_bits = (m.padded(base_m) + n.padded(base_n)) * l1_quarter_bits_ * l1_buffers;
    return std::min({std::min(8 * limit.l0a / l0a_buffers, 8 * max_a_copy_bytes) / a_bits,
                     std::min(8 * limit.l0b / l0b_buffers, 8 * max_b_copy_bytes) / b_bits,
                     32 * l1_bytes_for_operands(base_n) / l1_bits});
  }

  // False if the operands that start in L1 are too large for it under this share, however it is cut.
  bool could_hold_l1_operands(int64_t single_m, int64_t single_n, int64_t single_k) const {
    const int64_t rows = (m.is_placed_in_l1 ? m.padded(single_m) : 0) + (n.is_placed_in_l1 ? n.padded(single_n) : 0);
    return rows <= 8 * limit.l1 / bits_ / k.padded(single_k);
  }

  bool has_fixed_base() const { return m.base_min == m.base_max || n.base_min == n.base_max; }

  BufferBytes use_of(const MatmulTiling& tiling) const;

  Axis m, n, k;
  Range order;
  bool has_matrix_on_chip;
  bool has_c_on_chip;
  bool has_all_cores;
  int64_t max_blocks;
  BufferBytes limit;
  // Parts without a layout-converting copy stage each one in UB.
  int64_t max_a_copy_bytes, max_b_copy_bytes;

 private:
  int64_t l1_bytes_of(int64_t rows, int64_t base_k) const { return rows * padded_k(base_k) * l1_quarter_bits_ / 32; }
  int64_t padded_k(int64_t base_k) const { return (base_k + c0_ - 1) & -c0_; }

  const MatmulProblem& problem_;
  const char* why_k_is_whole_;  // null if it may be split
  bool stages_in_ub_;
  int64_t bits_;
  int64_t l1_quarter_bits_;  // a microscaled element brings a 32nd of a byte of scale with it
  int64_t c0_;
  int64_t l1_bytes_per_column_;
  int64_t max_c_elements_;
};

}  // namespace belay::tiling::matmul
