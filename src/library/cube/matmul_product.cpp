#include "library/cube/matmul_product.h"

#include "base/arithmetic.h"
#include "isa/support.h"
#include "kernel/cube/limits.h"

namespace belay::library {
namespace {

using isa::Space;
using kernel::MatmulSettings;
using kernel::MatrixFormat;

// A tiling of constants has no whole shape until SetOrgShape gives one.
uint64_t whole(int64_t given, int32_t in_tiling, uint64_t single) {
  return given >= 0 ? given : in_tiling > 0 ? in_tiling : single;
}

uint64_t single(const CubeUnit& unit, const char* name, int64_t given, int32_t in_tiling) {
  if (given == -1 && in_tiling > 0) return in_tiling;
  if (given >= 0) return given;
  if (given == -1) {
    unit.fail(rule::kCubeTilingInvalid,
              "{} is {}; the tiling function must check that GetTiling did not answer -1, and store its result", name,
              in_tiling);
  }
  unit.fail(rule::kParamRange, "{} was set to {}; a core past the last block should return before it computes", name,
            given);
}

struct Side {
  char name;
  const kernel::MatrixType& type;
  const kernel::MatmulOperand& operand;
  const kernel::MatmulOperand& scales;
  uint64_t whole_own;
  uint64_t whole_k;
};

MatmulScales scales_of(const CubeUnit& unit, const kernel::MatmulKind& kind, const Side& side, uint64_t own,
                       uint64_t k) {
  const kernel::View& view = side.scales.view;
  if (view.space == Space::kNone)
    unit.fail(rule::kParamRange, "{} comes before SetTensorScale{}", unit.call.api, side.name);
  unit.core.require_type(unit.call, view.type, view.type == DataType::kFloat8E8M0);
  MatmulScales scales{view, side.type.scale_format == MatrixFormat::kNz || view.space == Space::kL1,
                      side.scales.transposed == (side.name == 'B')};
  const bool is_whole = view.space == Space::kGlobal || (view.space == Space::kL1 && kind.loads_steps);
  scales.pitch = scales.is_fractal || scales.k_is_inner ? divide_up(is_whole ? side.whole_k : k, isa::kPairedElements)
                 : is_whole                             ? side.whole_own
                                                        : own;
  if (view.space == Space::kUnified && !scales.is_fractal) scales.pitch = round_up(scales.pitch, arch::kBlockBytes / 2);
  return scales;
}

MatmulSource source_of(const CubeUnit& unit, const kernel::MatmulKind& kind, const Side& side, uint64_t own,
                       uint64_t k) {
  Core& core = unit.core;
  const kernel::View& view = side.operand.view;
  if (view.space == Space::kNone) unit.fail(rule::kParamRange, "{} comes before SetTensor{}", unit.call.api, side.name);
  if (side.operand.transposed && !side.type.may_transpose) {
    core.report(
        unit.call, rule::kParamRange, Severity::kWarning,
        "{0} is transposed by SetTensor{0}, and its MatmulType has ISTRANS false; CANN's results may then be wrong",
        side.name);
  }
  const MatrixFormat format = side.type.format;
  if (format == MatrixFormat::kColumnMajor && !core.has(arch::kColumnMajorOperands))
    unit.fail(rule::kUnsupportedApi, "{} has no Matmul with COLUMN_MAJOR", core.soc().name);
  if (format == MatrixFormat::kZn || format == MatrixFormat::kZz || format == MatrixFormat::kNn)
    kernel::unsupported(unit.call, "an operand's format must be ND, NZ, VECTOR or COLUMN_MAJOR");
  const bool flips = side.operand.transposed != (format == MatrixFormat::kColumnMajor);
  MatmulSource source{.view = view,
                      .is_left = side.name == 'A',
                      .is_fractal = format == MatrixFormat::kNz || view.space == Space::kL1,
                      .k_is_inner = flips == (side.name == 'B') || format == MatrixFormat::kVector,
                      .own = own,
                      .k = k,
                      .callback = side.name == 'A' ? kind.load_a : kind.load_b};
  if (kind.staggers_loads) source.view.caching |= isa::kStaggeredLoads;
  // An operand on the chip holds one core's share and no more.
  const bool has_whole_shape = view.space == Space::kGlobal ||
                               (view.space == Space::kL1 && core.has(arch::kWholeOperandsInL1) && kind.loads_steps);
  const uint64_t own_length = has_whole_shape ? side.whole_own : own;
  const uint64_t k_length = has_whole_shape ? side.whole_k : k;
  // A single column is also a single row, and as such needs no padding to a whole fractal's width in L1.
  if (source.is_left && view.space == Space::kGlobal && !source.is_fractal && own == 1 && own_length == 1 &&
      source.callback == nullptr && side.type.layout == kernel::BatchLayout::kNone)
    source.k_is_inner = true;
  source.pitch = source.is_fractal   ? round_up(source.k_is_inner ? own_length : k_length, isa::kFractalRows)
                 : source.k_is_inner ? k_length
                                     : own_length;
  if (view.space == Space::kUnified && !source.is_fractal)
    source.pitch = round_up(source.pitch, isa::fractal_columns(view.type));

  if (!source.is_fractal && view.space == Space::kGlobal && source.pitch > UINT16_MAX && source.rows() > 1 &&
      !kind.takes_long_rows && !core.has(arch::kWideCopyFields)) {
    core.report(
        unit.call, rule::kParamRange, Severity::kError,
        "the rows of {} are {} elements apart, and a copy reaches 65535; set intrinsicsCheck in the MatmulConfig",
        side.name, source.pitch);
  }
  if (kind.policy == kernel::PolicyKind::kMicroscaled) source.scales = scales_of(unit, kind, side, own, k);
  if (size_bits(view.type) == 4 && !source.is_fractal && (source.pitch % 2 != 0 || source.columns() % 2 != 0))
    unit.fail(rule::kParamRange, "the rows of {} must have an even number of {} elements", side.name,
              name_of(view.type));
  return source;
}

// Which of the scales apply to a result of this type; ends the run if the chip cannot give one.
kernel::View scales_for(const CubeUnit& unit, const MatmulSettings& matmul, DataType sums) {
  using enum DataType;
  const DataType result = matmul.kind->c.type;
  const bool scales_floats = unit.core.has(arch::kFloatScales);
  const bool is_cast = result == sums || (sums == kFloat32 && (result == kFloat16 || result == kBfloat16));
  if (is_cast) return scales_floats && sums == kFloat32 ? matmul.scales : kernel::View{};
  const bool quantises = result == kInt8 || result == kUint8 ||
                         (is_narrow_float(matmul.kind->a.type) && (result == kFloat8E4M3 || result == kHifloat8)) ||
                         (sums == kInt32 && (result == kFloat16 || (result == kBfloat16 && scales_floats)));
  if (!quantises) {
    unit.fail(rule::kUnsupportedDtype, "{} has no Matmul of {} that gives {}", unit.core.soc().name,
              name_of(matmul.kind->a.type), name_of(result));
  }
  if (matmul.scales.space == Space::kNone && matmul.kind->store == nullptr) {
    unit.fail(rule::kParamRange, "a Matmul from {} to {} needs SetQuantScalar or SetQuantVector", name_of(sums),
              name_of(result));
  }
  return matmul.scales;
}

kernel::View bias_for(const CubeUnit& unit, const MatmulSettings& matmul, DataType sums) {
  if (matmul.bias.space == Space::kNone || !matmul.kind->takes_bias) return {};
  const arch::Soc& soc = unit.core.soc();
  const DataType type = matmul.bias.type;
  const bool widens = sums == DataType::kFloat32 && soc.core().bias_table_bytes != 0 &&
                      (type == DataType::kFloat16 || (type == DataType::kBfloat16 && soc.has(arch::kBfloat16Bias)));
  if (type != sums && !widens) {
    unit.fail(rule::kUnsupportedDtype, "{} has no Matmul of {} with a bias of {}", soc.name,
              name_of(matmul.kind->a.type), name_of(type));
  }
  if (matmul.tiling.isBias == 0) {
    unit.core.report(unit.call, rule::kCubeTilingInvalid, Severity::kError,
                     "SetBias was called, and the tiling has isBias 0, so L1 has no room for it; call EnableBias(true) "
                     "on the tiler");
  }
  return matmul.bias;
}

}  // namespace

MatmulProduct product_of(const CubeUnit& unit, const MatmulSettings& matmul) {
  const kernel::MatmulKind& kind = *matmul.kind;
  const auto& tiling = matmul.tiling;
  if (kind.missing_feature != nullptr) kernel::unsupported(unit.call, kind.missing_feature);
  if (kind.loads_own_way) {
    unit.core.report(unit.call, rule::kUnsupportedApi, Severity::kWarning,
                     "{} does not run or check the modules of its MatmulPolicy; Belay copies A and B into L1 itself",
                     unit.call.api);
  }
  if (!matmul.has_tiling)
    unit.fail(rule::kCubeTilingInvalid, "{} comes before the Matmul has a tiling, from REGIST_MATMUL_OBJ or Init",
              unit.call.api);
  const uint64_t m = single(unit, "singleCoreM", matmul.single_m, tiling.singleCoreM);
  const uint64_t n = single(unit, "singleCoreN", matmul.single_n, tiling.singleCoreN);
  const uint64_t k = single(unit, "singleCoreK", matmul.single_k, tiling.singleCoreK);
  const DataType sums = accumulator_of(unit.core, unit.call, kind.a.type, kind.b.type);
  require_scaling(unit.core, unit.call, kind.a.type, kind.policy == kernel::PolicyKind::kMicroscaled);
  return {source_of(unit, kind,
                    {'A', kind.a, matmul.a, matmul.a_scales, whole(matmul.whole_m, tiling.M, m),
                     whole(matmul.whole_ka, tiling.Ka, k)},
                    m, k),
          source_of(unit, kind,
                    {'B', kind.b, matmul.b, matmul.b_scales, whole(matmul.whole_n, tiling.N, n),
                     whole(matmul.whole_kb, tiling.Kb, k)},
                    n, k),
          bias_for(unit, matmul, sums), scales_for(unit, matmul, sums), sums};
}

MatmulTarget target_of(const CubeUnit& unit, const MatmulSettings& matmul, const MatmulProduct& product,
                       const kernel::MatmulOutput& output) {
  Core& core = unit.core;
  MatmulTarget target{output.view, product.m(), product.n(), output.is_sequential};
  target.sub_block = matmul.sub_block;
  if (output.view.space == Space::kGlobal) {
    target.rows = whole(matmul.whole_m, matmul.tiling.M, product.m());
    target.columns = whole(matmul.whole_n, matmul.tiling.N, product.n());
  }
  if (matmul.whole_c_columns > 0) target.columns = matmul.whole_c_columns;
  target.atomic = static_cast<isa::Reduction>(core.within(unit.call, "enAtomic", output.atomic, 3));
  if (target.atomic == isa::Reduction::kNone) {
    // A vector core's atomic mode is not its cube core's.
    if (core.kind == CoreKind::kCube || !core.soc().core().separate_vector_cores) target.atomic = core.control.atomic;
  } else if (const auto reason = isa::why_not_atomic(output.view.type, core.soc().arch())) {
    unit.fail(rule::kUnsupportedDtype, "{} has no atomic {} {}", core.soc().name, unit.call.api, *reason);
  }
  return target;
}

}  // namespace belay::library
