#include "tiling/matmul/room.h"

#include <numeric>

#include "tiling/chip.h"
#include "tiling/matmul/problem.h"
#include "tiling/reason.h"

namespace belay::tiling::matmul {
namespace {

using cost::kAccumulatorBytes;
using cost::kFractalRows;

constexpr int64_t kScaleBytes = 8;
constexpr int64_t kUnlimitedBytes = int64_t{1} << 40;

int64_t allowed(int64_t asked, int64_t capacity) { return asked < 0 ? capacity : std::min(asked, capacity); }

// A kernel that takes C on the chip places each block itself, and most assume M first without asking.
Range order_of(const MatmulProblem& problem) {
  const bool is_assumed = problem.c.position != Position::kGlobal && problem.bounds.order.is_free() &&
                          problem.schedule == MatmulSchedule::kInnerProduct;
  return is_assumed ? Range::exactly(kMFirst) : problem.bounds.order;
}

// `legal_single_unit` is what the layout demands, and applies to a whole axis too.
Axis axis_of(int64_t length, int64_t multiple, int64_t legal_single_unit, Range single, int64_t legal_base_unit,
             int64_t base_unit, Range base, bool base_must_fit_share) {
  Axis axis{.length = length, .legal_base_unit = legal_base_unit, .base_unit = base_unit};
  axis.base_min = ceil_to(std::max<int64_t>(base.min, 1), legal_base_unit);
  axis.base_max = base.max / legal_base_unit * legal_base_unit;

  const int64_t required_unit = multiple == 1 ? legal_single_unit : std::lcm(multiple, legal_single_unit);
  axis.single_unit = multiple == 1 ? std::max(required_unit, base_unit) : required_unit;
  axis.single_min = std::max<int64_t>(single.min, base_must_fit_share ? axis.base_min - base_unit + 1 : 1);
  axis.single_max = single.max >= length ? length : single.max / required_unit * required_unit;
  if (length % legal_single_unit != 0 && axis.single_max == length)
    axis.single_max = length / required_unit * required_unit;
  return axis;
}

std::optional<Reason> obstacle_on(char name, const Axis& axis, Range single, Range base) {
  if (axis.base_min > axis.base_max) {
    return base.min == base.max ? because("base{} must be a positive multiple of {}, and is fixed at {}", name,
                                          axis.legal_base_unit, base.min)
                                : because("base{} must be a multiple of {}, and none lies between {} and {}", name,
                                          axis.legal_base_unit, base.min, base.max);
  }
  if (single.min > axis.length)
    return because("singleCore{0} cannot be {1} or more: {0} is {2}", name, single.min, axis.length);
  if (axis.single_max < std::max(single.min, 1)) {
    return because("no singleCore{} from {} to {} has the alignment that the layout or the caller asks for", name,
                   std::max(single.min, 1), std::min<int64_t>(single.max, axis.length));
  }
  if (axis.single_max < axis.single_min)
    return because("base{0} cannot be {1}: singleCore{0} is at most {2}, which rounds up to {3}", name, axis.base_min,
                   axis.single_max, axis.padded(axis.single_max));
  return {};
}

}  // namespace

[[gnu::flatten]] Room::Room(const MatmulProblem& problem, const Chip& chip)
    : order(order_of(problem)),
      has_matrix_on_chip(problem.a.position != Position::kGlobal || problem.b.position != Position::kGlobal ||
                         problem.c.position != Position::kGlobal),
      has_c_on_chip(problem.c.position != Position::kGlobal),
      has_all_cores(problem.max_blocks >= chip.cube_cores),
      max_blocks(std::min({problem.max_blocks, chip.max_blocks, problem.bounds.blocks.max})),
      limit{
          allowed(problem.space.l1, chip.capacity.l1),
          allowed(problem.space.l0a, chip.capacity.l0a),
          allowed(problem.space.l0b, chip.capacity.l0b),
          allowed(problem.space.l0c, chip.capacity.l0c),
          chip.capacity.bias_table == 0 ? kUnlimitedBytes : allowed(problem.space.bias_table, chip.capacity.bias_table),
          allowed(problem.space.ub, chip.capacity.ub)},
      problem_(problem),
      why_k_is_whole_(why_k_is_whole(problem, chip)),
      stages_in_ub_(has(chip, arch::kStagesInUb)),
      bits_(cost::operand_bits(problem)),
      l1_quarter_bits_(4 * bits_ + (problem.mode == MatmulMode::kMicroscaled ? 1 : 0)),
      c0_(cost::c0_of(problem)),
      l1_bytes_per_column_((problem.has_bias ? kAccumulatorBytes : 0) + (problem.has_scale_vector ? kScaleBytes : 0)),
      max_c_elements_(std::min(limit.l0c / kAccumulatorBytes,
                               stages_in_ub_ ? 8 * limit.ub / cost::bits_of(problem.c.element) : kUnlimitedBytes)) {
  const auto& bounds = problem.bounds;
  const bool a_is_fractal = problem.a.layout == Layout::kFractal;
  const bool b_is_fractal = problem.b.layout == Layout::kFractal;
  const int64_t square_unit = std::max(kFractalRows, c0_);  // transposing goes by square fractals
  m = axis_of(problem.shape.m, problem.single_multiple.m, a_is_fractal ? kFractalRows : 1, bounds.single_m,
              kFractalRows, problem.a.transposed ? square_unit : kFractalRows, bounds.base_m, true);
  n = axis_of(problem.shape.n, problem.single_multiple.n, b_is_fractal ? kFractalRows : 1, bounds.single_n,
              kFractalRows, problem.b.transposed ? kFractalRows : square_unit, bounds.base_n, true);
  m.is_placed_in_l1 = problem.a.position == Position::kL1;
  n.is_placed_in_l1 = problem.b.position == Position::kL1;

  const int64_t legal_k_unit = base_k_unit(problem);
  k = axis_of(problem.shape.k, problem.single_multiple.k, a_is_fractal || b_is_fractal ? c0_ : 1, bounds.single_k,
              legal_k_unit, std::max(legal_k_unit, c0_), bounds.base_k, false);
  if (why_k_is_whole_ != nullptr && bounds.single_k.max >= k.length) k.single_min = k.length;

  if (problem.has_bias && n.base_min != n.base_max)
    n.base_max = std::min(n.base_max, std::max(n.base_min, (limit.bias_table / kAccumulatorBytes) & -kFractalRows));
  max_a_copy_bytes = stages_in_ub_ && !a_is_fractal && problem.a.position != Position::kL1 ? limit.ub : kUnlimitedBytes;
  max_b_copy_bytes = stages_in_ub_ && !b_is_fractal && problem.b.position != Position::kL1 ? limit.ub : kUnlimitedBytes;
}

[[gnu::flatten]] std::optional<Reason> Room::obstacle() const {
  const auto& bounds = problem_.bounds;
  if (k.single_min == k.length && k.single_max < k.length && bounds.single_k.max >= k.length)
    return because("an operand is NZ, so K must be a multiple of {}; it is {}", c0_, k.length);
  if (auto reason = obstacle_on('M', m, bounds.single_m, bounds.base_m)) return reason;
  if (auto reason = obstacle_on('N', n, bounds.single_n, bounds.base_n)) return reason;
  if (auto reason = obstacle_on('K', k, bounds.single_k, bounds.base_k)) return reason;
  if (k.single_max < k.length && why_k_is_whole_ != nullptr)
    return because("singleCoreK is at most {} and K is {}, but {}", k.single_max, k.length, why_k_is_whole_);
  const int64_t m_blocks = ceil_div(m.length, m.single_max);
  const int64_t n_blocks = ceil_div(n.length, n.single_max);
  const int64_t k_blocks = ceil_div(k.length, k.single_max);
  if (m_blocks * n_blocks > max_blocks / k_blocks) {
    return because("shares of {} x {} x {} make {} x {} x {} blocks, and the limit is {}", m.single_max, n.single_max,
                   k.single_max, m_blocks, n_blocks, k_blocks, max_blocks);
  }

  constexpr int64_t kBeyondAnyBuffer = 1 << 18;  // keeps the products below within 64 bits
  const auto least = [&](const Axis& axis) { return static_cast<int32_t>(std::min(axis.base_min, kBeyondAnyBuffer)); };
  const BufferBytes need = use_of({.base_m = least(m),
                                   .base_n = least(n),
                                   .base_k = least(k),
                                   .step_m = 1,
                                   .step_n = 1,
                                   .step_ka = 1,
                                   .step_kb = 1,
                                   .depth_a = 1,
                                   .depth_b = 1,
                                   .l0a_buffers = 1,
                                   .l0b_buffers = 1,
                                   .l0c_buffers = 1});
  const auto lack = [&](const char* buffer, int64_t needed, int64_t available) {
    return because("the smallest base block allowed, {} x {} x {}, needs {} bytes of {}, and there are {}", m.base_min,
                   n.base_min, k.base_min, needed, buffer, available);
  };
  if (need.l0c > limit.l0c) return lack("L0C", need.l0c, limit.l0c);
  if (need.l0a > limit.l0a) return lack("L0A", need.l0a, limit.l0a);
  if (need.l0b > limit.l0b) return lack("L0B", need.l0b, limit.l0b);
  if (need.l1 > limit.l1) return lack("L1", need.l1, limit.l1);
  if (need.bias_table > limit.bias_table) return lack("the bias table", need.bias_table, limit.bias_table);
  if (need.ub > limit.ub) return lack("UB", need.ub, limit.ub);
  return {};
}

BufferBytes Room::use_of(const MatmulTiling& tiling) const {
  const int64_t rows = m.padded(tiling.base_m);
  const int64_t columns = n.padded(tiling.base_n);
  const int64_t a_bytes = rows * padded_k(tiling.base_k) * bits_ / 8;
  const int64_t b_bytes = columns * padded_k(tiling.base_k) * bits_ / 8;
  const int64_t c_elements = int64_t{tiling.base_m} * tiling.base_n;
  BufferBytes use{.l1 = l1_bytes_of(rows, tiling.base_k) * tiling.depth_a +
                        l1_bytes_of(columns, tiling.base_k) * tiling.depth_b + tiling.base_n * l1_bytes_per_column_,
                  .l0a = a_bytes * tiling.l0a_buffers,
                  .l0b = b_bytes * tiling.l0b_buffers,
                  .l0c = c_elements * kAccumulatorBytes * tiling.l0c_buffers,
                  .bias_table = problem_.has_bias && limit.bias_table != kUnlimitedBytes
                                    ? tiling.base_n * cost::bits_of(problem_.bias.element) / 8
                                    : 0};
  if (stages_in_ub_) {
    use.ub = std::max({max_a_copy_bytes == kUnlimitedBytes ? 0 : a_bytes * tiling.step_m * tiling.step_ka,
                       max_b_copy_bytes == kUnlimitedBytes ? 0 : b_bytes * tiling.step_n * tiling.step_kb,
                       c_elements * cost::bits_of(problem_.c.element) / 8});
  }
  return use;
}

}  // namespace belay::tiling::matmul
