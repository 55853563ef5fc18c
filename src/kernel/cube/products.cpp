// The basic API's Mmad, and its ways out of L0C.
#include "base/arithmetic.h"
#include "kernel/cube/unit.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using arch::kBlockBytes;
using isa::kFractalRows;
using isa::kResultColumns;

constexpr uint64_t kMaxSide = 4095;

void require_in(Core& core, const Call& call, const char* operand, const View& view, Space space) {
  if (view.space == space || view.space == Space::kNone) return;  // the checker names a tensor without a buffer
  core.fail(call, rule::kParamRange, "{} of {} is in {}, and must be in {}", operand, call.api,
            isa::name_of(view.space), isa::name_of(space));
}

void require_conversion(Core& core, const Call& call, const Conversion& conversion, DataType to, DataType from) {
  const bool fits = conversion.from == DataType::kOther
                        ? from == to && size_bits(to) == 32
                        : from == conversion.from &&
                              (to == conversion.to || (to == DataType::kUint8 && conversion.to == DataType::kInt8));
  if (conversion.needs_float_scales && !core.has(arch::kFloatScales))
    core.fail(call, rule::kUnsupportedDtype, "{} has no {} with {}", core.soc().name, call.api, conversion.name);
  if (!fits) {
    core.fail(call, rule::kUnsupportedDtype, "{} from {} to {} cannot use {}; quantPre is not derived from the types",
              call.api, name_of(from), name_of(to), conversion.name);
  }
}

void require_destination(Core& core, const Call& call, const View& dst) {
  if (dst.space == Space::kGlobal || dst.space == Space::kL1) return;
  if (dst.space != Space::kUnified || !core.has(arch::kResultsToUb)) refuse_path(core, call, dst.space, Space::kL0C);
  if (core.soc().core().separate_vector_cores)
    unsupported(call, "a cube core's write into a vector core's UB is not modelled");
}

void drain_groups(const CubeUnit& unit, const View& dst, const Results& src, isa::WriteOut shape, const Drain& drain,
                  CubeUnit::Store store) {
  const uint64_t pitch_bytes =
      drain.counts_rows ? size_bytes(dst.type, drain.dst_pitch) : drain.dst_pitch * kBlockBytes;
  const uint32_t columns = shape.columns;
  shape.order = isa::WriteOut::Order::kGroups;
  if (drain.splits_channels && dst.type == DataType::kFloat32 && dst.space == Space::kGlobal)
    shape.group_columns = kResultColumns / 2;
  if (size_bits(dst.type) != 8) return unit.write_out({dst, pitch_bytes}, src, shape, store);
  // Bytes merge two groups into one of 32 columns; an odd group at the end stays as it is.
  shape.group_columns = 2 * kResultColumns;
  shape.columns = round_down(round_up(columns, kResultColumns), shape.group_columns);
  unit.write_out({dst, pitch_bytes}, src, shape, store);
  const uint64_t merged = shape.columns;
  if (merged >= columns) return;
  shape.group_columns = shape.columns = kResultColumns;
  if (store.scales.space != Space::kImmediate) store.scales.address += merged * sizeof(uint64_t);
  unit.write_out({advanced(dst, merged / (2 * kResultColumns) * pitch_bytes, dst.type), pitch_bytes},
                 {skipping(src.view, merged * src.pitch_rows), src.pitch_rows}, shape, store);
}

}  // namespace

void multiply(const Call& call, const View& c, const View& a, const View& b, const View& bias,
              const Multiplication& shape) {
  using Start = isa::Product::Start;
  Core& core = Core::current();
  if (core.skips_cube_work()) return;
  isa::Product product{.m = static_cast<uint32_t>(core.within(call, "m", shape.m, kMaxSide)),
                       .n = static_cast<uint32_t>(core.within(call, "n", shape.n, kMaxSide)),
                       .k = static_cast<uint32_t>(core.within(call, "k", shape.k, kMaxSide)),
                       .is_sparse = shape.is_sparse};
  if (product.m == 0 || product.n == 0 || product.k == 0) return;
  require_in(core, call, "the result", c, Space::kL0C);
  require_in(core, call, "the left matrix", a, Space::kL0A);
  require_in(core, call, "the right matrix", b, Space::kL0B);
  const DataType sums = accumulator_of(core, call, a.type, b.type);
  if (c.type != sums) {
    core.fail(call, rule::kUnsupportedDtype, "{} of {} gives {}, and the result is {}", call.api, name_of(a.type),
              name_of(sums), name_of(c.type));
  }
  const bool has_bias = bias.space != Space::kNone;
  const bool reads_table = has_bias ? bias.space == Space::kBiasTable : shape.starts_at_bias;
  product.start = shape.starts_at_zero ? Start::kZero : reads_table ? Start::kBias : Start::kResult;
  const View table = has_bias ? bias : buffer_at(Space::kBiasTable, 0, core.soc().core().bias_table_bytes, sums);

  const uint64_t k_pitch =
      shape.aligns_k && a.type == DataType::kFloat32 ? round_up(product.k, kFractalRows) : product.k;
  Fractals left = Fractals::in_l0a(core, a, product.m, k_pitch);
  // With one row the cube reads A as a plain vector.
  if (product.m == 1 && !shape.is_sparse && (shape.allows_gemv || !core.has(arch::kOptionalGemv)))
    left.column_group_pitch_bytes = isa::kFractalRowBytes;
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

void set_quant_scalar(uint64_t scale) { Core::current().cube.quant_scalar = scale; }
void set_drained_matrices(const Matrices& matrices) { Core::current().cube.nd_matrices = matrices; }

void set_quant_vector(const Call& call, const View& scales, int64_t columns) {
  Core& core = Core::current();
  if (core.skips_cube_work()) return;
  core.cube.quant_vector = scales;
  if (scales.space != Space::kL1) return;
  // CANN moves a long vector through the Fixpipe buffer in pieces, which comes to reading it where it lies.
  const uint64_t bytes = columns * sizeof(uint64_t);
  if (bytes > core.soc().core().fixpipe_bytes) return;
  core.cube.quant_vector = buffer_at(Space::kFixpipeBuffer, 0, bytes, scales.type);
  const CubeUnit unit(core, call);
  unit.order(Pipe::kFixpipe, Pipe::kFixpipe);
  unit.copy_rows({core.cube.quant_vector}, {scales}, 1, bytes);
  unit.order(Pipe::kFixpipe, Pipe::kFixpipe);
}

void drain(const Call& call, const View& dst, const View& src, const Drain& drain) {
  using Scales = Conversion::Scales;
  Core& core = Core::current();
  if (core.skips_cube_work()) return;
  const bool by_rows = core.has(arch::kFixpipeByRows);
  if (core.soc().core().fixpipe_bytes == 0)
    core.fail(call, rule::kUnsupportedApi, "{} has no Fixpipe", core.soc().name);
  if (drain.counts_rows && !by_rows)
    core.fail(call, rule::kUnsupportedApi, "{} has no FixpipeParamsArch3510", core.soc().name);
  require_in(core, call, "the source", src, Space::kL0C);
  require_destination(core, call, dst);
  require_conversion(core, call, drain.conversion, dst.type, src.type);
  const Order order = dst.space == Space::kL1 && !by_rows ? Order::kFractals : drain.order;
  isa::WriteOut shape{.rows = static_cast<uint32_t>(core.within(call, "mSize", drain.rows,
                                                                order == Order::kRows && !by_rows ? 8192 : UINT16_MAX)),
                      .columns = static_cast<uint32_t>(core.within(call, "nSize", drain.columns, kMaxSide)),
                      .relu = drain.relu};
  if (shape.rows == 0 || shape.columns == 0) return;
  CubeUnit::Store store{
      .atomic = core.control.atomic, .atomic_type = core.control.atomic_type, .unit_flag = drain.unit_flag};
  if (drain.conversion.scales == Scales::kScalar) store.scales = immediate(DataType::kUint64, core.cube.quant_scalar);
  if (drain.conversion.scales == Scales::kVector) {
    store.scales = core.cube.quant_vector;
    if (store.scales.space == Space::kNone)
      core.fail(call, rule::kParamRange, "{} with {} has no vector of scales; pass one, or call SetFixPipeConfig",
                call.api, drain.conversion.name);
  }
  const CubeUnit unit(core, call);
  if (order == Order::kFractals) return drain_groups(unit, dst, {src, drain.src_pitch_rows}, shape, drain, store);

  if (order == Order::kColumns) shape.order = isa::WriteOut::Order::kColumns;
  const Matrices matrices = core.cube.nd_matrices;
  const uint64_t src_pitch_bytes = matrices.src_pitch * isa::kResultRowBytes * (by_rows ? 1 : kFractalRows);
  for (uint64_t i = 0; i < matrices.count; ++i) {
    unit.write_out({skipping(dst, i * matrices.dst_pitch), size_bytes(dst.type, drain.dst_pitch)},
                   {advanced(src, i * src_pitch_bytes, src.type), drain.src_pitch_rows, drain.src_row_step}, shape,
                   store);
  }
}

void drain_fractals(const Call& call, const View& dst, const View& src, const Rows& rows, bool relu) {
  Core& core = Core::current();
  if (core.soc().core().separate_vector_cores || dst.space != Space::kUnified || src.space != Space::kL0C)
    refuse_path(core, call, dst.space, src.space);
  if (size_bits(src.type) != 32 ||
      (dst.type != src.type && (src.type != DataType::kFloat32 || dst.type != DataType::kFloat16)))
    unsupported(call, "only float32 and int32 as they are, and float32 to float16, are modelled");
  const auto row_count = static_cast<uint32_t>(rows.length * kFractalRows);
  CubeUnit(core, call)
      .write_out({dst, size_bytes(dst.type, uint64_t{row_count} * kResultColumns) + rows.dst_gap * kBlockBytes},
                 {src, row_count + static_cast<uint64_t>(rows.src_gap) * kFractalRows},
                 {.rows = row_count,
                  .columns = static_cast<uint32_t>(rows.count * kResultColumns),
                  .order = isa::WriteOut::Order::kGroups,
                  .relu = relu},
                 {.pipe = Pipe::kVector});
}

}  // namespace belay::kernel
