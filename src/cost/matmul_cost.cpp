#include "cost/matmul_cost.h"

namespace belay::cost {
namespace {

using tiling::MatmulProblem;

double bytes_of(tiling::Element element) { return static_cast<double>(bits_of(element)) / 8; }

double hbm_cycles_per_byte(const tiling::Chip& chip, const Rates& rates) {
  return 1 / (rates.hbm_share * chip.hbm_bytes_per_cycle * chip.cube_cores);
}

MatmulCost::Rows rows_of(const tiling::Matrix& matrix, int64_t length, int64_t whole_length) {
  if (matrix.layout != tiling::Layout::kRows || matrix.position != tiling::Position::kGlobal) return {};
  const int64_t bits = bits_of(matrix.element);
  const int64_t pitch_bytes = (whole_length != 0 ? whole_length : length) * bits / 8 | kLineBytes;
  const int64_t alignment_bytes = pitch_bytes & -pitch_bytes;
  const int64_t piece = std::max<int64_t>(1, alignment_bytes * 8 / bits);
  return {length, 256 / bits - 1, alignment_bytes, piece - 1, kLineBytes * 8 / bits - piece};
}

// Each axis comes as its length and that of the whole matrix.
MatmulCost::Operand operand_of(const tiling::Matrix& matrix, bool k_is_contiguous, std::pair<int32_t, int32_t> own,
                               std::pair<int32_t, int32_t> k, int32_t other_length, const tiling::Chip& chip,
                               const Rates& rates) {
  const auto [length, whole_length] = k_is_contiguous ? k : own;
  const bool is_in_l1 = matrix.position == tiling::Position::kL1;
  const bool has_rows = matrix.layout == tiling::Layout::kRows && !is_in_l1;
  const double bytes = bytes_of(matrix.element);
  const MatmulCost::Rows rows = rows_of(matrix, length, whole_length);
  const double whole_bytes = matrix.position == tiling::Position::kGlobal ? bytes * own.first * k.first : 0;
  return {.bytes_per_element = bytes,
          .row_cycles = has_rows ? rates.l1_row_cycles : 0,
          .cycles_per_element = is_in_l1 ? 0 : bytes / rates.l1_bytes_per_cycle,
          .cold_cycles_per_element =
              matrix.position == tiling::Position::kGlobal ? bytes / rates.l2_miss_bytes_per_cycle : 0,
          .crowding_per_element = rates.crowding_penalty / other_length,
          .k_is_contiguous = k_is_contiguous,
          .is_in_l1 = is_in_l1,
          .l2_share = whole_bytes / static_cast<double>(chip.l2_bytes + 1),
          .hbm_cycles = whole_bytes * hbm_cycles_per_byte(chip, rates),
          .rows = rows,
          .k_row_start_cycles =
              k_is_contiguous ? rates.l1_misaligned_cycles * extra_pieces(kLineBytes, rows.pitch_alignment_bytes) : 0};
}

}  // namespace

[[gnu::flatten]] MatmulCost::MatmulCost(const MatmulProblem& problem, const tiling::Chip& chip, const Rates& rates)
    : rates_(rates),
      a_(operand_of(problem.a, !problem.a.transposed, {problem.shape.m, problem.whole_m},
                    {problem.shape.k, problem.whole_ka}, problem.shape.n, chip, rates)),
      b_(operand_of(problem.b, problem.b.transposed, {problem.shape.n, problem.whole_n},
                    {problem.shape.k, problem.whole_kb}, problem.shape.m, chip, rates)),
      c_rows_(rows_of(problem.c, problem.shape.n, problem.whole_n)),
      m_(problem.shape.m),
      n_(problem.shape.n),
      k_(problem.shape.k),
      c0_(c0_of(problem)),
      cube_cores_(chip.cube_cores),
      blocks_per_cube_(problem.max_blocks > chip.cube_cores ? chip.max_blocks / chip.cube_cores : 1),
      copies_steps_(problem.loop == tiling::MatmulLoop::kMdl),
      cycles_per_mac_(1 / rates.macs_per_cycle(operand_bits(problem), problem.mode == tiling::MatmulMode::kHf32)),
      scalar_cycles_((copies_steps_ ? rates.mdl_scalar_cycles : rates.norm_scalar_cycles) + 3 * rates.issue_cycles),
      c_cycles_per_element_(bytes_of(problem.c.element) / rates.write_out_bytes_per_cycle),
      fixed_start_cycles_(rates.launch_cycles + rates.core_start_cycles + rates.matmul_setup_cycles +
                          rates.l1_latency_cycles +
                          (blocks_per_cube_ > 1 ? rates.mixed_start_cycles + 2 * rates.message_cycles : 0)),
      dispatch_cycles_(rates.dispatch_cycles / static_cast<double>(blocks_per_cube_)) {
  const double c_bytes =
      problem.c.position == tiling::Position::kGlobal ? static_cast<double>(m_ * n_) * bytes_of(problem.c.element) : 0;
  // C stays in L2 until later traffic pushes it out.
  c_l2_share_ = c_bytes / static_cast<double>(chip.l2_bytes + 1);
  const double all_share = a_.l2_share + b_.l2_share + c_l2_share_;
  const double written_bytes = all_share > 1 ? c_bytes * (1 - 1 / all_share) : 0;
  write_back_cycles_ = rates.write_back_factor * written_bytes * hbm_cycles_per_byte(chip, rates);
  least_hbm_cycles_ = a_.hbm_cycles + b_.hbm_cycles + write_back_cycles_;
  overflows_l2_ = all_share > 0.875;
}

Stages MatmulCost::stages(const tiling::MatmulTiling& tiling) const {
  const Cut m(std::min<int64_t>(tiling.single_m, m_), tiling.base_m);
  const Cut n(std::min<int64_t>(tiling.single_n, n_), tiling.base_n);
  const Cut k(std::min<int64_t>(tiling.single_k, k_), tiling.base_k);
  // From the shares, not from `tiling.blocks`: a core that has no share costs nothing.
  const int64_t blocks =
      std::min<int64_t>(ceil_div(m_, m.single) * ceil_div(n_, n.single), INT32_MAX) * ceil_div(k_, k.single);
  const Blocking blocking{blocks, m, n, k, tiling.l0a_buffers, tiling.l0b_buffers, tiling.l0c_buffers};
  return stages(blocking, compute(blocking),
                {std::min<int64_t>(tiling.step_m, m.tiles), std::min<int64_t>(tiling.step_ka, k.tiles), tiling.depth_a},
                {std::min<int64_t>(tiling.step_n, n.tiles), std::min<int64_t>(tiling.step_kb, k.tiles), tiling.depth_b},
                tiling.order);
}

}  // namespace belay::cost
