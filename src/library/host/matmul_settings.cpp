#include "library/host/matmul_settings.h"

#include <algorithm>

#include "tiling/matmul/problem.h"
#include "tiling/reason.h"

namespace belay::host {
namespace {

using namespace matmul_tiling;
using tiling::because;
using tiling::Element;
using Fault = std::optional<tiling::Reason>;

std::optional<Element> element_of(matmul_tiling::DataType dtype) {
  using enum matmul_tiling::DataType;
  switch (dtype) {
    case DT_FLOAT: return Element::kFloat32;
    case DT_FLOAT16: return Element::kFloat16;
    case DT_BF16:
    case DT_BFLOAT16: return Element::kBfloat16;
    case DT_INT32: return Element::kInt32;
    case DT_INT8:
    case DT_UINT8: return Element::kInt8;
    case DT_INT4: return Element::kInt4;
    case DT_HIFLOAT8:
    case DT_FLOAT8_E4M3FN:
    case DT_FLOAT8_E5M2: return Element::kFloat8;
    case DT_FLOAT4_E2M1:
    case DT_FLOAT4_E1M2: return Element::kFloat4;
    default: return {};
  }
}

Fault translate_matrix(const char* name, const MatrixType& type, tiling::Matrix& into) {
  const auto matrix = type.matrix();
  if (!matrix) {
    return because("the cube has no {} with DataType {}, TPosition {} and CubeFormat {}", name,
                   static_cast<int>(type.dtype), static_cast<int>(type.position), static_cast<int>(type.format));
  }
  into = *matrix;
  return {};
}

// Where a fixed value lies outside the range, the result is empty, and so refused.
tiling::Range range_of(int32_t fixed, int32_t least, int32_t most) {
  tiling::Range range{least == kUnset ? 0 : least, most == kUnset ? INT32_MAX : most};
  if (fixed != kUnset) range = {fixed < 0 ? fixed : std::max(range.min, fixed), std::min(range.max, fixed)};
  return range;
}

// SetSplitRange's bounds are aligned for the caller: they widen to the nearest size that the axis can have.
tiling::Range base_range_of(int32_t fixed, int32_t least, int32_t most, int64_t unit, int32_t length) {
  if (least == kUnset && most == kUnset) return range_of(fixed, kUnset, kUnset);
  const bool is_valid = (least > 0 || least == kUnset) && (most == kUnset || most >= std::max(least, 1)) && length > 0;
  if (!is_valid || fixed != kUnset) return range_of(fixed, least, most);
  const int64_t smallest = cost::ceil_to(std::clamp(least, 1, length), unit);
  return {static_cast<int32_t>(std::min<int64_t>(least == kUnset ? 0 : least, smallest)),
          static_cast<int32_t>(std::clamp<int64_t>(smallest, most == kUnset ? INT32_MAX : most, INT32_MAX))};
}

Fault fault_of_batch(const MatmulSettings& settings) {
  for (const BatchLayout* layout : {&settings.a_layout, &settings.b_layout, &settings.c_layout}) {
    if (*layout != BatchLayout{} && std::ranges::min(*layout) < 1) {
      const auto [b, s, n, g, d] = *layout;
      return because("the axes of a batch layout must be positive; B, S, N, G and D are {}, {}, {}, {} and {}", b, s, n,
                     g, d);
    }
  }
  if (settings.batch_count < 0) return because("a batch cannot have {} matrices", settings.batch_count);
  const int32_t a = settings.a_layout[0];
  const int32_t b = settings.b_layout[0];
  if (a > 0 && b > 0 && a % b != 0 && b % a != 0)
    return because("A has {} batches and B has {}; one must divide the other", a, b);
  return {};
}

Fault fault_of_config(const MatmulConfigParams& config) {
  if (config.mmConfigType != 0 && config.mmConfigType != 1)
    return because("mmConfigType is {}, and must be 0 (Norm) or 1 (MDL)", config.mmConfigType);
  if (config.scheduleType < ScheduleType::INNER_PRODUCT || config.scheduleType > ScheduleType::N_BUFFER_33)
    return because("there is no ScheduleType {}", static_cast<int>(config.scheduleType));
  return {};
}

}  // namespace

std::optional<tiling::Matrix> MatrixType::matrix() const {
  const auto element = element_of(dtype);
  const bool is_rows = format == CubeFormat::ND || format == CubeFormat::ND_ALIGN || format == CubeFormat::VECTOR ||
                       format == CubeFormat::COLUMN_MAJOR;
  if (!element || (!is_rows && format != CubeFormat::NZ)) return {};
  tiling::Matrix matrix{*element,
                        is_rows ? tiling::Layout::kRows : tiling::Layout::kFractal,
                        {},
                        transposed != (format == CubeFormat::COLUMN_MAJOR)};
  switch (position) {
    case TPosition::GM: matrix.position = tiling::Position::kGlobal; break;
    case TPosition::VECIN:
    case TPosition::VECOUT:
    case TPosition::VECCALC:
    case TPosition::CO1:  // a C that stays in L0C is no more in global memory than one in UB
    case TPosition::CO2: matrix.position = tiling::Position::kUb; break;
    case TPosition::TSCM:
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1: matrix.position = tiling::Position::kL1; break;
    default: return {};
  }
  return matrix;
}

[[gnu::flatten]] Fault MatmulSettings::translate() {
  if (Fault fault = translate_matrix("A", a, problem.a)) return fault;
  if (Fault fault = translate_matrix("B", b, problem.b)) return fault;
  if (Fault fault = translate_matrix("C", c, problem.c)) return fault;
  if (Fault fault = problem.has_bias ? translate_matrix("bias", bias, problem.bias) : std::nullopt) return fault;
  if (Fault fault = fault_of_config(config)) return fault;
  if (Fault fault = fault_of_batch(*this)) return fault;

  const auto [whole_m, whole_n, whole_ka, whole_kb] = original;
  if (std::ranges::any_of(original, [](int32_t size) { return size < 1 && size != kUnset; }))
    return because("the original M, N, Ka and Kb must be positive; they are {}, {}, {} and {}", whole_m, whole_n,
                   whole_ka, whole_kb);
  const auto either = [](int32_t first, int32_t otherwise) { return first != kUnset ? first : otherwise; };
  const tiling::Extent asked{either(shape.m, whole_m), either(shape.n, whole_n),
                             either(shape.k, std::min(whole_ka, whole_kb))};
  problem.whole_m = either(whole_m, asked.m == kUnset ? 0 : asked.m);
  problem.whole_n = either(whole_n, asked.n == kUnset ? 0 : asked.n);
  problem.whole_ka = either(whole_ka, asked.k == kUnset ? 0 : asked.k);
  problem.whole_kb = either(whole_kb, asked.k == kUnset ? 0 : asked.k);
  // One core's share is all that a single-core tiler is asked about.
  problem.shape = is_multi_core
                      ? asked
                      : tiling::Extent{either(single.m, asked.m), either(single.n, asked.n), either(single.k, asked.k)};
  if (problem.shape.m == kUnset || problem.shape.n == kUnset || problem.shape.k == kUnset)
    return because("M, N and K are {}, {} and {}; give them with SetShape or SetOrgShape", problem.shape.m,
                   problem.shape.n, problem.shape.k);

  dealt_grid = {};
  problem.may_split_k = splits_k;
  tiling::Extent share = single;
  if (is_multi_core && (single.m != kUnset || single.n != kUnset || single.k != kUnset) &&
      std::min({asked.m, asked.n, asked.k}) > 0)
    share = fit_fixed_share();
  // Operators ask for a fixed window that may be larger than their matrices, and cut it down in the kernel.
  stated_whole = {problem.whole_m, problem.whole_n, problem.whole_ka, problem.whole_kb};
  problem.whole_m = std::max(problem.whole_m, problem.shape.m);
  problem.whole_n = std::max(problem.whole_n, problem.shape.n);
  problem.whole_ka = std::max(problem.whole_ka, problem.shape.k);
  problem.whole_kb = std::max(problem.whole_kb, problem.shape.k);

  problem.schedule = static_cast<tiling::MatmulSchedule>(config.scheduleType);
  problem.loop = config.mmConfigType == 1 ? tiling::MatmulLoop::kMdl : tiling::MatmulLoop::kNorm;
  problem.mode = is_sparse                           ? tiling::MatmulMode::kSparse
                 : mad_type == MatrixMadType::HF32   ? tiling::MatmulMode::kHf32
                 : mad_type == MatrixMadType::MXMODE ? tiling::MatmulMode::kMicroscaled
                                                     : tiling::MatmulMode::kPlain;

  auto& bounds = problem.bounds;
  bounds.single_m = range_of(share.m, single_min.m, single_max.m);
  bounds.single_n = range_of(share.n, single_min.n, single_max.n);
  bounds.single_k = range_of(share.k, single_min.k, single_max.k);
  bounds.base_m =
      base_range_of(base.m, base_min.m, base_max.m, cost::kFractalRows, share.m > 0 ? share.m : problem.shape.m);
  bounds.base_n =
      base_range_of(base.n, base_min.n, base_max.n, cost::kFractalRows, share.n > 0 ? share.n : problem.shape.n);
  bounds.base_k = base_range_of(base.k, base_min.k, base_max.k, tiling::matmul::base_k_unit(problem), problem.shape.k);
  const MatrixTraverse order = traverse != MatrixTraverse::NOSET ? traverse : config.traverse;
  bounds.order =
      order == MatrixTraverse::NOSET ? tiling::Range{} : tiling::Range::exactly(static_cast<int32_t>(order) - 1);
  return {};
}

tiling::Extent MatmulSettings::fit_fixed_share() {
  const tiling::Extent asked = problem.shape;
  tiling::Extent share = single;
  if (share.k > 0 && (share.k > asked.k || !splits_k)) share.k = asked.k;
  // A share beyond the matrix is cut down to it, or to the base block that was fixed.
  for (const auto axis : {&tiling::Extent::m, &tiling::Extent::n}) {
    if (share.*axis > asked.*axis) share.*axis = problem.shape.*axis = std::clamp(base.*axis, asked.*axis, share.*axis);
  }
  if (std::ranges::any_of(std::array{share.m, share.n, share.k},
                          [](int32_t size) { return size < 1 && size != kUnset; }))
    return share;

  // Where the shares outnumber the cores, the kernel deals them out itself, any number to a core.
  const auto along = [](int32_t length, int32_t size) { return size == kUnset ? 1 : (length - 1) / size + 1; };
  const tiling::Extent grid{along(asked.m, share.m), along(asked.n, share.n), along(asked.k, share.k)};
  const bool can_add_up = grid.k == 1 || !tiling::matmul::why_k_is_whole(problem, chip);
  if (problem.max_blocks < 1 || !can_add_up || int64_t{grid.m} * grid.n <= most_blocks() / grid.k) return share;
  dealt_grid = grid;
  problem.shape = {share.m == kUnset ? asked.m : share.m, share.n == kUnset ? asked.n : share.n,
                   share.k == kUnset ? asked.k : share.k};
  return problem.shape;
}

void MatmulSettings::deal_out() {
  tiling::MatmulPlan plan = **answer;
  plan.grid = dealt_grid;
  plan.tiling.blocks = most_blocks();
  answer = plan;
}

}  // namespace belay::host
