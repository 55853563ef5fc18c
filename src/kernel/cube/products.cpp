// The basic API's Mmad.
#include "base/arithmetic.h"
#include "kernel/cube/limits.h"
#include "kernel/cube/unit_flags.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using isa::kFractalRows;

void check_options(Core& core, const Call& call, DataType type, const Multiplication& shape) {
  if (shape.is_sparse) require_form(core, call, limit::kSparse);
  if (shape.is_microscaled) require_form(core, call, limit::kMicroscaled);
  if (shape.is_microscaled) hold_to(core, call, limit::kScaledDepth, shape.k);
  if (shape.old_option != nullptr && core.has(limit::kHeedsOldMmadOptions))
    require_default(call, shape.old_option, false);
  if (shape.aligns_k && type == DataType::kFloat32) require_form(core, call, limit::kAlignedDepth);
  if (shape.aligns_k && shape.is_sparse) warn_ignored(core, call, "kDirectionAlign", "on a sparse product");
  if (!shape.allows_gemv && shape.m == 1) require_form(core, call, limit::kDisabledGemv);
}

// A bias in L0C is the result itself, which the product adds to.
void check_bias(Core& core, const Call& call, const View& bias, const View& c, DataType factors) {
  if (bias.space != Space::kL0C) require_in(core, call, "the bias", bias, Space::kBiasTable);
  if (bias.type != c.type || factors == DataType::kInt4) {
    core.report(call, rule::kBeyondCann, Severity::kWarning, "CANN documents no {} of {} with a bias of {}", call.api,
                name_of(factors), name_of(bias.type));
  }
}

}  // namespace

void multiply(const Call& call, const View& result, const View& a, const View& b, const View& bias,
              const Multiplication& shape) {
  using Start = isa::Product::Start;
  Core& core = Core::current();
  if (core.leaves_to_cube(call)) return;
  isa::Product product{.m = static_cast<uint32_t>(core.within(call, "m", shape.m, limit::kMaxSide)),
                       .n = static_cast<uint32_t>(core.within(call, "n", shape.n, limit::kMaxSide)),
                       .k = static_cast<uint32_t>(core.within(call, "k", shape.k, limit::kMaxSide)),
                       .is_sparse = shape.is_sparse,
                       .is_microscaled = shape.is_microscaled};
  check_options(core, call, a.type, shape);
  if (product.m == 0 || product.n == 0 || product.k == 0) return;
  const View c = in_l0c(core, call, "the result", result);
  require_in(core, call, "the left matrix", a, Space::kL0A);
  require_in(core, call, "the right matrix", b, Space::kL0B);
  const DataType sums = accumulator_of(core, call, a.type, b.type, c.type);
  require_scaling(core, call, a.type, shape.is_microscaled);
  if (c.type != sums) {
    core.fail(call, rule::kUnsupportedDtype, "{} of {} gives {}, and the result is {}", call.api, name_of(a.type),
              name_of(sums), name_of(c.type));
  }
  const bool has_bias = bias.space != Space::kNone;
  if (has_bias) check_bias(core, call, bias, c, a.type);
  const bool reads_table = has_bias ? bias.space == Space::kBiasTable : shape.starts_at_bias;
  product.start = shape.starts_at_zero ? Start::kZero : reads_table ? Start::kBias : Start::kResult;
  if (product.start == Start::kBias) require_form(core, call, limit::kBiasTable);
  const View table = has_bias ? bias : buffer_at(Space::kBiasTable, 0, core.soc().core().bias_table_bytes, sums);

  const uint64_t k_pitch =
      shape.aligns_k && a.type == DataType::kFloat32 ? round_up(product.k, kFractalRows) : product.k;
  Fractals left = Fractals::in_l0a(core, a, product.m, k_pitch);
  // With one row the cube reads A as a plain vector.
  if (product.m == 1 && !shape.is_sparse && (shape.allows_gemv || !core.has(arch::kOptionalGemv)))
    left.column_group_pitch_bytes = isa::kFractalRowBytes;
  fill_units(core, call, shape.unit_flag, {c, round_up(product.m, kFractalRows)}, product.m, product.n);
  CubeUnit(core, call).multiply(c, left, Fractals::by_columns(b, product.n), table, product, shape.unit_flag);
}

void set_hf32(bool on, SourceLocation where) {
  Core::current().cube.hf32 = on;
  Core::current().cube.hf32_set_at = where;
}

void set_hf32_ties_away(bool away, SourceLocation where) {
  Core::current().cube.hf32_ties_away = away;
  Core::current().cube.hf32_ties_set_at = where;
}

}  // namespace belay::kernel
