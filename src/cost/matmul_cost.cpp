#include "cost/matmul_cost.h"

namespace belay::cost {
namespace {

using tiling::MatmulProblem;

double bytes_of(tiling::Element element) { return static_cast<double>(bits_of(element)) / 8; }

MatmulCost::Rows rows_of(const tiling::Matrix& matrix, int64_t length, int64_t whole_length, double factor) {
  if (matrix.layout != tiling::Layout::kRows || matrix.position != tiling::Position::kGlobal) return {};
  const int64_t mask = 256 / bits_of(matrix.element) - 1;
  const bool is_aligned = ((whole_length != 0 ? whole_length : length) & mask) == 0;
  return {length, mask, is_aligned ? 1 : factor, is_aligned ? factor : 1};
}

// Each axis comes as its length and that of the whole matrix.
MatmulCost::Operand operand_of(const tiling::Matrix& matrix, bool k_is_contiguous, std::pair<int32_t, int32_t> own,
                               std::pair<int32_t, int32_t> k, const Rates& rates) {
  const auto [length, whole_length] = k_is_contiguous ? k : own;
  return {
      .bytes_per_element = bytes_of(matrix.element),
      .row_cycles = matrix.layout == tiling::Layout::kRows ? rates.l1_row_cycles : 0,
      .k_is_contiguous = k_is_contiguous,
      .is_in_l1 = matrix.position == tiling::Position::kL1,
      .whole_bytes = matrix.position == tiling::Position::kGlobal ? bytes_of(matrix.element) * own.first * k.first : 0,
      .rows = rows_of(matrix, length, whole_length, rates.misaligned_load_factor)};
}

double macs_per_cycle(const MatmulProblem& problem, const Rates& rates) {
  const int64_t bits = operand_bits(problem);
  if (bits == 32)
    return problem.mode == tiling::MatmulMode::kHf32 ? rates.hf32_macs_per_cycle : rates.float_macs_per_cycle;
  return rates.half_macs_per_cycle * 16 / static_cast<double>(bits);
}

}  // namespace

MatmulCost::MatmulCost(const MatmulProblem& problem, const tiling::Chip& chip, const Rates& rates)
    : rates_(rates),
      a_(operand_of(problem.a, !problem.a.transposed, {problem.shape.m, problem.whole_m},
                    {problem.shape.k, problem.whole_ka}, rates)),
      b_(operand_of(problem.b, problem.b.transposed, {problem.shape.n, problem.whole_n},
                    {problem.shape.k, problem.whole_kb}, rates)),
      c_rows_(rows_of(problem.c, problem.shape.n, problem.whole_n, rates.misaligned_write_factor)),
      m_(problem.shape.m),
      n_(problem.shape.n),
      k_(problem.shape.k),
      c0_(c0_of(problem)),
      cube_cores_(chip.cube_cores),
      blocks_per_cube_(problem.max_blocks > chip.cube_cores ? chip.max_blocks / chip.cube_cores : 1),
      copies_steps_(problem.loop == tiling::MatmulLoop::kMdl),
      cycles_per_mac_(1 / macs_per_cycle(problem, rates)),
      scalar_cycles_(copies_steps_ ? rates.mdl_scalar_cycles : rates.norm_scalar_cycles),
      c_bytes_per_element_(bytes_of(problem.c.element)),
      c_bytes_(problem.c.position == tiling::Position::kGlobal ? static_cast<double>(m_ * n_) * c_bytes_per_element_
                                                               : 0),
      hbm_bytes_per_cycle_(chip.hbm_bytes_per_cycle * chip.cube_cores),
      l2_miss_share_(std::max(0.0, 1 - static_cast<double>(chip.l2_bytes) / (a_.whole_bytes + b_.whole_bytes + 1))) {}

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
