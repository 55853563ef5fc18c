// The basic API's ways out of L0C.
#include <bit>
#include <cmath>

#include "base/arithmetic.h"
#include "kernel/cube/limits.h"
#include "kernel/cube/unit_flags.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using arch::kBlockBytes;
using isa::kFractalRows;
using isa::kResultColumns;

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
}

// The scales of the conversion, if it has any.
View scales_for(Core& core, const Call& call, const Conversion& conversion) {
  using Scales = Conversion::Scales;
  const CubeState& registers = core.cube;
  if (conversion.scales == Scales::kNone) return {};
  if (conversion.scales == Scales::kVector) {
    if (registers.quant_vector.space != Space::kNone) return registers.quant_vector;
    core.fail(call, rule::kParamRange, "{} with {} has no vector of scales; pass one, or call SetFixPipeConfig",
              call.api, conversion.name);
  }
  if (!registers.quant_scalar)
    core.fail(call, rule::kParamRange, "{} with {} has no scale; call SetFixpipePreQuantFlag first", call.api,
              conversion.name);
  if (const auto factor = std::bit_cast<float>(static_cast<uint32_t>(*registers.quant_scalar));
      factor != 0 && !std::isnormal(factor)) {
    core.report(
        call, rule::kParamRange, Severity::kWarning,
        "the scale of {} is {}, and may not be infinite, NaN or subnormal; its low 32 bits are those of a float",
        call.api, factor);
  }
  return immediate(DataType::kUint64, *registers.quant_scalar);
}

// The destination is `lines` runs of `line_bytes`, which start `pitch_bytes` apart.
void check_pitch(Core& core, const Call& call, uint64_t lines, uint64_t line_bytes, uint64_t pitch_bytes) {
  if (lines == 1 || pitch_bytes >= line_bytes) return hold_to(core, call, limit::kResultPitch, pitch_bytes);
  report_own_overlap(core, call, core.control.atomic == isa::Reduction::kNone ? Severity::kError : Severity::kWarning,
                     fmt::format("dstStride comes to {} bytes, and each piece has {}", pitch_bytes, line_bytes));
}

void expect_aligned(Core& core, const Call& call, const View& dst) {
  if (dst.space != Space::kGlobal || dst.address % kBlockBytes == 0) return;
  core.report(call, rule::kParamRange, Severity::kError,
              "the result of {} starts {} bytes past a multiple of 32, which NZ in GM may not", call.api,
              dst.address % kBlockBytes);
}

bool splits_channels(const View& dst, const Drain& drain) {
  return drain.splits_channels && drain.order == Order::kFractals && dst.type == DataType::kFloat32 &&
         dst.space != Space::kL1;
}

void drain_groups(const CubeUnit& unit, const View& dst, const Results& src, isa::WriteOut shape, const Drain& drain,
                  CubeUnit::Store store) {
  const uint64_t pitch_bytes =
      drain.counts_rows ? size_bytes(dst.type, drain.dst_pitch) : drain.dst_pitch * kBlockBytes;
  const uint32_t columns = shape.columns;
  shape.order = isa::WriteOut::Order::kGroups;
  const bool splits = splits_channels(dst, drain);
  // Bytes merge two groups into one of 32 columns; an odd group at the end stays as it is.
  const bool merges = size_bits(dst.type) == 8;
  shape.group_columns = splits ? kResultColumns / 2 : merges ? 2 * kResultColumns : kResultColumns;
  hold_to(unit.core, unit.call, splits ? limit::kSplitColumns : limit::kFractalColumns, columns);
  if (splits) hold_to(unit.core, unit.call, limit::kSplitUnitFlag, drain.unit_flag);
  expect_aligned(unit.core, unit.call, dst);
  check_pitch(unit.core, unit.call, divide_up(columns, shape.group_columns),
              size_bytes(dst.type, uint64_t{shape.rows} * shape.group_columns), pitch_bytes);
  drain_units(unit.core, unit.call, drain.unit_flag, src, shape.rows, columns);
  if (!merges) return unit.write_out({dst, pitch_bytes}, src, shape, store);
  shape.columns = round_down(round_up(columns, kResultColumns), shape.group_columns);
  unit.write_out({dst, pitch_bytes}, src, shape, store);
  const uint64_t merged = shape.columns;
  if (merged >= columns) return;
  shape.group_columns = shape.columns = kResultColumns;
  if (store.scales.space != Space::kImmediate) store.scales.address += merged * sizeof(uint64_t);
  unit.write_out({advanced(dst, merged / (2 * kResultColumns) * pitch_bytes, dst.type), pitch_bytes},
                 {skipping(src.view, merged * src.pitch_rows), src.pitch_rows}, shape, store);
}

// By rows or by columns.
void drain_lines(const CubeUnit& unit, const View& dst, const View& src, isa::WriteOut shape, const Drain& drain,
                 const CubeUnit::Store& store) {
  Core& core = unit.core;
  const Call& call = unit.call;
  if (!core.cube.nd_matrices)
    core.fail(call, rule::kParamRange, "{} with nz2ndEn needs an earlier call of SetFixpipeNz2ndFlag", call.api);
  Matrices matrices = *core.cube.nd_matrices;
  const bool by_columns = drain.order == Order::kColumns;
  if (by_columns) {
    require_form(core, call, limit::kResultByColumns);
    hold_to(core, call, drain.unit_flag != 0 ? limit::kFlaggedRowStep : limit::kResultRowStep, drain.src_row_step);
    shape.order = isa::WriteOut::Order::kColumns;
  }
  const uint64_t line_bytes = size_bytes(dst.type, by_columns ? shape.rows : shape.columns);
  if (dst.space == Space::kL1) hold_to(core, call, limit::kRowBytesInL1, line_bytes);
  check_pitch(core, call, by_columns ? shape.columns : shape.rows, line_bytes, size_bytes(dst.type, drain.dst_pitch));
  const bool counts_fractals = !core.has(arch::kFixpipeByRows);
  if (matrices.count > 1 && counts_fractals) {
    hold_to(core, call, limit::kResultMatrixPitch, matrices.src_pitch);
    matrices.dst_pitch = core.within(call, "dstNdStride", static_cast<int64_t>(matrices.dst_pitch), UINT16_MAX);
  }
  const uint64_t src_pitch_bytes = matrices.src_pitch * isa::kResultRowBytes * (counts_fractals ? kFractalRows : 1);
  for (uint64_t i = 0; i < matrices.count; ++i) {
    const Results results{advanced(src, i * src_pitch_bytes, src.type), drain.src_pitch_rows, drain.src_row_step};
    drain_units(core, call, drain.unit_flag, results, shape.rows, shape.columns);
    unit.write_out({skipping(dst, i * matrices.dst_pitch), size_bytes(dst.type, drain.dst_pitch)}, results, shape,
                   store);
  }
}

void drain_halves(Core& core, const Call& call, const View& dst, const View& src, const Drain& whole) {
  const bool by_rows = whole.dual_mode == 1;
  hold_to(core, call, limit::kDualMode, whole.dual_mode);
  hold_to(core, call, by_rows ? limit::kDualRows : limit::kDualColumns, by_rows ? whole.rows : whole.columns);
  if (whole.conversion.from != DataType::kOther || whole.relu || whole.order == Order::kColumns) {
    core.report(call, rule::kParamRange, Severity::kError,
                "{} to both vector cores takes no quantPre, no ReLU and no COLUMN_MAJOR", call.api);
  }
  Drain half = whole;
  half.dual_mode = 0;
  (by_rows ? half.rows : half.columns) /= 2;
  const uint64_t rows_before_second = by_rows ? half.rows : half.columns / kResultColumns * half.src_pitch_rows;
  for (const bool is_second : {false, true}) {
    half.sub_block = is_second;
    drain(call, dst, skipping(src, is_second ? rows_before_second * kResultColumns : 0), half);
  }
}

}  // namespace

void copy_to_vector_core(const Call& call, const View& dst, const View& src, const Rows& rows, uint32_t sub_block) {
  Core& core = Core::current();
  if (core.leaves_to_cube(call)) return;
  require_in(core, call, "the source", src, Space::kL1);
  require_in(core, call, "the destination", dst, Space::kUnified);
  core.cube.partner = sub_block;
  const uint64_t row_bytes = core.within(call, "blockLen", rows.length, UINT16_MAX) * kBlockBytes;
  CubeUnit(core, call)
      .copy_rows({dst, row_bytes + rows.dst_gap * kBlockBytes}, {src, row_bytes + rows.src_gap * kBlockBytes},
                 core.within(call, "blockCount", rows.count, limit::kMaxSide), row_bytes);
}

void set_quant_scalar(uint64_t scale) { Core::current().cube.quant_scalar = scale; }
void set_drained_matrices(const Matrices& matrices) { Core::current().cube.nd_matrices = matrices; }

void set_quant_vector(const Call& call, const View& scales) {
  Core& core = Core::current();
  if (core.skips_cube_work()) return;
  require_in(core, call, "the vector of scales", scales, Space::kFixpipeBuffer);
  core.cube.quant_vector = scales;
}

void load_quant_vector(const Call& call, const View& scales, int64_t columns) {
  Core& core = Core::current();
  if (core.skips_cube_work() || scales.space == Space::kNone) return;
  require_in(core, call, "cbufWorkspace", scales, Space::kL1);
  core.cube.quant_vector = scales;
  // CANN moves a long vector through the Fixpipe buffer in pieces, which comes to reading it where it lies.
  const uint64_t bytes = columns * sizeof(uint64_t);
  if (bytes > core.soc().core().fixpipe_bytes) return;
  core.cube.quant_vector = buffer_at(Space::kFixpipeBuffer, 0, bytes, scales.type);
  const CubeUnit unit(core, call);
  unit.order(Pipe::kFixpipe, Pipe::kFixpipe);
  unit.copy_rows({core.cube.quant_vector}, {scales}, 1, bytes);
  unit.order(Pipe::kFixpipe, Pipe::kFixpipe);
}

void drain(const Call& call, const View& dst, const View& source, const Drain& drain) {
  Core& core = Core::current();
  if (core.leaves_to_cube(call)) return;
  const bool by_rows = core.has(arch::kFixpipeByRows);
  if (core.soc().core().fixpipe_bytes == 0)
    core.fail(call, rule::kUnsupportedApi, "{} has no Fixpipe", core.soc().name);
  if (drain.counts_rows && !by_rows)
    core.fail(call, rule::kUnsupportedApi, "{} has no FixpipeParamsArch3510", core.soc().name);
  const View src = in_l0c(core, call, "the source", source);
  require_destination(core, call, dst);
  if (drain.dual_mode != 0 && dst.space == Space::kUnified) return drain_halves(core, call, dst, src, drain);
  core.cube.partner = drain.sub_block ? 1 : 0;
  require_conversion(core, call, drain.conversion, dst.type, src.type);
  if (dst.space == Space::kL1 && drain.conversion.from == DataType::kOther)
    require_form(core, call, limit::kPlainResultToL1);
  if (drain.splits_channels && !splits_channels(dst, drain))
    warn_ignored(core, call, "the split of channels", "unless floats go to GM or UB as NZ");
  const Order order = dst.space == Space::kL1 && !by_rows ? Order::kFractals : drain.order;
  isa::WriteOut shape{.rows = static_cast<uint32_t>(core.within(call, "mSize", drain.rows,
                                                                order == Order::kRows && !by_rows ? 8192 : UINT16_MAX)),
                      .columns = static_cast<uint32_t>(core.within(call, "nSize", drain.columns, limit::kMaxSide)),
                      .relu = drain.relu,
                      .rounds_by_chance = drain.conversion.rounds_by_chance};
  if (shape.rows == 0 || shape.columns == 0) return;
  const CubeUnit::Store store{.scales = scales_for(core, call, drain.conversion),
                              .atomic = core.control.atomic,
                              .atomic_type = core.control.atomic_type,
                              .unit_flag = drain.unit_flag};
  const CubeUnit unit(core, call);
  if (order == Order::kFractals) return drain_groups(unit, dst, {src, drain.src_pitch_rows}, shape, drain, store);
  drain_lines(unit, dst, src, shape, drain, store);
}

void drain_fractals(const Call& call, const View& dst, const View& src, const Rows& rows, bool relu) {
  Core& core = Core::current();
  if (core.soc().core().separate_vector_cores || dst.space != Space::kUnified || src.space != Space::kL0C)
    refuse_path(core, call, dst.space, src.space);
  if ((size_bits(src.type) != 32 && src.type != DataType::kFloat16) ||
      (dst.type != src.type && (src.type != DataType::kFloat32 || dst.type != DataType::kFloat16)))
    unsupported(call, "only float16 and the 32-bit types as they are, and float32 to float16, are modelled");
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
