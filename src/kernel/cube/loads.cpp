// The basic API's ways into L1, L0A, L0B and the two tables.
#include "base/arithmetic.h"
#include "kernel/cube/tables.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {

void load_table(Core& core, const Call& call, const View& dst, const View& src, uint64_t src_bytes) {
  if (core.skips_cube_work()) return;
  if (src.space != Space::kL1) refuse_path(core, call, dst.space, src.space);
  const CubeUnit unit(core, call);
  if (dst.space == Space::kFixpipeBuffer) return unit.copy_rows({dst}, {src}, 1, src_bytes);
  const bool widens =
      src.type == DataType::kFloat16 || (src.type == DataType::kBfloat16 && core.has(arch::kBfloat16Bias));
  if (!widens && size_bits(src.type) != 32)
    core.fail(call, rule::kUnsupportedDtype, "the bias table of {} takes no {}", core.soc().name, name_of(src.type));
  unit.copy_bias(dst, src, src_bytes / size_bytes(src.type));
}

void load_table(Core& core, const Call& call, const View& dst, const View& src, const Rows& rows) {
  const uint64_t unit_bytes =
      arch::kBiasTableUnitBytes[core.soc().arch()] * (dst.space == Space::kBiasTable ? 1UL : 2UL);
  const uint64_t src_bytes = rows.length * unit_bytes;
  const uint64_t dst_bytes = dst.space == Space::kBiasTable && size_bits(src.type) == 16 ? 2 * src_bytes : src_bytes;
  for (int64_t row = 0; row < rows.count; ++row) {
    load_table(core, call, advanced(dst, row * (dst_bytes + rows.dst_gap * unit_bytes), dst.type),
               advanced(src, row * (src_bytes + rows.src_gap * arch::kBlockBytes), src.type), src_bytes);
  }
}

namespace {

using arch::kBlockBytes;
using isa::kFractalBytes;
using isa::kFractalRows;

bool is_l0(Space space) { return space == Space::kL0A || space == Space::kL0B; }

// False if the move is the other side's.
bool begin_load(Core& core, const Call& call, const View& dst, const View& src, bool may_come_from_global) {
  core.require_same_type(call, dst, src);
  if (core.skips_copy(dst.space, src.space)) return false;
  const bool from_global = may_come_from_global && src.space == Space::kGlobal &&
                           (dst.space == Space::kL1 || (is_l0(dst.space) && core.has(arch::kGlobalToL0)));
  if (!from_global && !(src.space == Space::kL1 && is_l0(dst.space))) refuse_path(core, call, dst.space, src.space);
  core.require_type(call, src.type, size_bits(src.type) <= 32);
  return true;
}

View fractal_of(const View& view, int64_t index) { return advanced(view, index * kFractalBytes, view.type); }

}  // namespace

void copy_to_fractals(const Call& call, const View& dst, const View& src, const ToFractals& shape) {
  Core& core = Core::current();
  if (core.skips_copy(dst.space, src.space)) return;
  if ((dst.space != Space::kL1 && dst.space != Space::kUnified) || isa::is_cube_memory(src.space))
    refuse_path(core, call, dst.space, src.space);
  if (dst.space == Space::kUnified) {
    follow(core, call, Page::kCopyToFractalsInUb, copied_as(src.type));
    if (core.has(arch::kCallsStageInUb)) check_top_scratch(core, call);
  }
  // The hardware moves 4-bit elements as bytes, and takes its counts in bytes too.
  const DataType type = src.type == DataType::kInt4 ? DataType::kInt8 : src.type;
  const uint64_t matrices = core.within(call, "ndNum", static_cast<int64_t>(shape.matrices), 4095);
  const uint64_t rows = core.within(call, "nValue", static_cast<int64_t>(shape.rows), 16384);
  const uint64_t group_pitch_bytes =
      core.within(call, "dstNzC0Stride", static_cast<int64_t>(shape.dst_group_pitch), 16384) * kBlockBytes;
  const uint64_t row_pitch_bytes =
      core.within(call, "dstNzNStride", static_cast<int64_t>(shape.dst_row_pitch), 16384) * kBlockBytes;
  const CubeUnit unit(core, call);
  for (uint64_t matrix = 0; matrix < matrices; ++matrix) {
    const Pitched to{advanced(dst, size_bytes(type, matrix * shape.dst_matrix_pitch), type), row_pitch_bytes};
    const Pitched from{advanced(src, size_bytes(type, matrix * shape.src_matrix_pitch), type),
                       size_bytes(type, shape.src_pitch)};
    if (shape.src_by_columns) {
      unit.scatter_columns(to, group_pitch_bytes, from, rows, shape.columns);
    } else {
      unit.scatter_rows(to, group_pitch_bytes, from, rows, size_bytes(type, shape.columns));
    }
  }
}

void copy_staged_to_fractals(const Call& call, const View& dst, const View& src, const Rows& rows,
                             const ToFractals& shape) {
  const auto staged_pitch_bytes = static_cast<uint64_t>(rows.length + rows.dst_gap);
  if (shape.rows > 1 && staged_pitch_bytes != size_bytes(src.type, shape.src_pitch))
    unsupported(call, "srcDValue must be the pitch of the staged rows, blockLen plus dstStride");
  ToFractals direct = shape;
  direct.src_pitch = (round_up(rows.length, kBlockBytes) + rows.src_gap * kBlockBytes) / size_bytes(src.type);
  copy_to_fractals(call, dst, src, direct);
}

void fill_cube_memory(const Call& call, const View& dst, int64_t repeats, int64_t blocks, int64_t gap, uint64_t value) {
  Core& core = Core::current();
  if (core.skips_cube_work()) return;
  if (dst.space != Space::kL1 && (!is_l0(dst.space) || !core.has(arch::kL0Fills)))
    core.fail(call, rule::kParamRange, "{} cannot fill a tensor in {} on {}", call.api, isa::name_of(dst.space),
              core.soc().name);
  const bool is_whole_fractals = core.has(arch::kFillsWholeFractals);
  const uint64_t unit_bytes = dst.space == Space::kL1 && !is_whole_fractals ? kBlockBytes : kFractalBytes;
  const uint64_t bytes = unit_bytes * (is_whole_fractals ? 1 : core.within(call, "blockNum", blocks, INT16_MAX));
  const uint64_t gap_bytes = is_whole_fractals ? 0 : unit_bytes * core.within(call, "dstGap", gap, INT16_MAX);
  CubeUnit(core, call)
      .fill({dst, bytes + gap_bytes}, core.within(call, "repeatTimes", repeats, INT16_MAX), bytes, value);
}

void load_fractals(const Call& call, const View& dst, const View& src, const FractalRun& run, bool transposes) {
  Core& core = Core::current();
  if (!begin_load(core, call, dst, src, true)) return;
  transposes = transposes && src.space == Space::kL1;
  if (transposes && size_bits(src.type) != 16) {
    core.fail(call, rule::kUnsupportedDtype,
              "{} transposes only 16-bit types, and is given {}; use LoadDataWithTranspose", call.api,
              name_of(src.type));
  }
  const CubeUnit unit(core, call);
  const uint64_t dst_stride = 1 + (!core.has(arch::kL0Gaps) && is_l0(dst.space) ? 0 : run.dst_gap);
  // Footprints run forwards, so a backward walk is one fractal at a time.
  const int64_t at_once = run.src_stride < 0 ? 1 : run.repeats;
  for (int64_t done = 0; done < run.repeats; done += at_once) {
    const View to = fractal_of(dst, done * static_cast<int64_t>(dst_stride));
    const View from = fractal_of(src, run.first + done * run.src_stride);
    const uint64_t src_pitch_bytes = std::max<int64_t>(run.src_stride, 0) * kFractalBytes;
    if (transposes) {
      unit.transpose({to, dst_stride * kFractalBytes}, {from, kFractalBytes, src_pitch_bytes}, kFractalRows,
                     at_once * kFractalRows);
    } else {
      unit.copy_rows({to, dst_stride * kFractalBytes}, {from, src_pitch_bytes}, at_once, kFractalBytes);
    }
  }
}

void load_squares(const Call& call, const View& dst, const View& src, const FractalRun& run) {
  Core& core = Core::current();
  if (!begin_load(core, call, dst, src, false)) return;
  if (dst.space == Space::kL0A && (!core.has(arch::kSquaresIntoL0A) || src.type == DataType::kInt4))
    refuse_path(core, call, dst.space, src.space);
  const uint64_t c0 = isa::fractal_columns(src.type);
  const uint64_t side = std::max<uint64_t>(c0, kFractalRows);
  const bool counts_fractals = run.src_inner_gap >= 0;
  const auto src_unit = static_cast<int64_t>(counts_fractals ? 1 : side * side / (c0 * kFractalRows));
  // A square is a column of fractals, or for 32-bit types a row of two.
  const uint64_t src_pitch_bytes = (1 + std::max<int64_t>(run.src_inner_gap, 0)) * kFractalBytes;
  const uint64_t dst_pitch_bytes = (1 + run.dst_inner_gap) * kFractalBytes;
  if (counts_fractals && c0 < kFractalRows)
    unsupported(call, "LoadData2dTransposeParamsV2 is not modelled for 32-bit types");
  for (int64_t repeat = 0; repeat < run.repeats; ++repeat) {
    CubeUnit(core, call)
        .transpose(
            {fractal_of(dst, repeat * (1 + run.dst_gap)), dst_pitch_bytes, dst_pitch_bytes},
            {fractal_of(src, (run.first + repeat * run.src_stride) * src_unit), src_pitch_bytes, src_pitch_bytes}, side,
            side);
  }
}

void load_grid(const Call& call, const View& dst, const View& src, const FractalGrid& grid, bool transposes) {
  Core& core = Core::current();
  if (!core.has(arch::kGridLoads))
    core.fail(call, rule::kUnsupportedApi, "{} has no {} with LoadData2DParamsV2", core.soc().name, call.api);
  if (!begin_load(core, call, dst, src, true)) return;
  if (grid.src_stride < 0) unsupported(call, "a negative srcStride is not modelled");
  const uint64_t c0 = isa::fractal_columns(src.type);
  const uint64_t rows = core.within(call, "mStep", grid.rows, UINT8_MAX) * kFractalRows;
  const uint64_t columns = core.within(call, "kStep", grid.columns, UINT8_MAX) * c0;
  const Fractals to{dst, kFractalBytes, static_cast<uint64_t>(grid.dst_stride) * kFractalBytes};
  const Fractals from{fractal_of(src, grid.first_column * grid.src_stride + grid.first_row), kFractalBytes,
                      static_cast<uint64_t>(grid.src_stride) * kFractalBytes};
  if (!transposes || src.space != Space::kL1) return CubeUnit(core, call).copy(to, from, rows, columns);
  if (rows % c0 != 0 || columns % kFractalRows != 0) {
    core.report(call, rule::kParamRange, Severity::kError,
                "{} transposes {} x {} elements of {}, which are not whole squares of {}", call.api, rows, columns,
                name_of(src.type), std::max<uint64_t>(c0, kFractalRows));
  }
  CubeUnit(core, call).transpose(to, from, rows, columns);
}

void load_sparse(const Call& call, const View& dst, const View& src, const View& index, int64_t first,
                 int64_t repeats) {
  constexpr uint64_t kIndexBytes = kFractalBytes / isa::kBytesPerSparseIndexByte;
  Core& core = Core::current();
  if (!begin_load(core, call, dst, src, false)) return;
  if (dst.space != Space::kL0B || index.space != Space::kL1) refuse_path(core, call, dst.space, index.space);
  const CubeUnit unit(core, call);
  unit.copy_rows({dst}, {fractal_of(src, first)}, 1, repeats * kFractalBytes);
  unit.copy_rows(
      {buffer_at(Space::kSparseIndex, dst.address / isa::kBytesPerSparseIndexByte, repeats * kIndexBytes, index.type)},
      {advanced(index, first * kIndexBytes, index.type)}, 1, repeats * kIndexBytes);
}

void set_image(bool right, const Image& image) { Core::current().cube.images[right ? 1 : 0] = image; }
void set_load_padding(uint64_t value) { Core::current().cube.load_padding = value; }
void set_load_boundary(uint32_t bytes, SourceLocation where) {
  Core::current().cube.load_boundary_bytes = bytes;
  Core::current().cube.load_boundary_set_at = where;
}
void set_load_repeat(const LoadRepeat& repeat) { Core::current().cube.load_repeat = repeat; }

void load_unfolded(const Call& call, const View& dst, const View& src, const Unfolding& unfolding) {
  Core& core = Core::current();
  if (!begin_load(core, call, dst, src, false)) return;
  const Image& image = core.cube.images[unfolding.uses_right_image ? 1 : 0];
  const LoadRepeat& repeat = core.cube.load_repeat;
  const uint64_t c0 = isa::fractal_columns(src.type);
  const auto axis = [&](const char* stride, const Taps& taps, int64_t length, int64_t pad) {
    return isa::WindowAxis{
        length, taps.count,
        std::max<int64_t>(1, static_cast<int64_t>(core.within(call, stride, taps.stride, arch::kMaxWindowStride))),
        taps.dilation, -pad};
  };
  isa::Window window{.height = axis("strideH", unfolding.height, image.height, image.pad_top),
                     .width = axis("strideW", unfolding.width, image.width, image.pad_left),
                     .channels = unfolding.channels,
                     .group_pitch_bytes = uint64_t{image.height} * image.width * kBlockBytes,
                     .rows = unfolding.rows,
                     .transposes = dst.space == Space::kL0B || unfolding.transposes,
                     .ring_bytes = core.cube.load_boundary_bytes};
  const uint64_t all_columns = unfolding.channels * window.height.taps * window.width.taps;
  if (window.group_pitch_bytes == 0 || all_columns == 0 || unfolding.rows == 0 || unfolding.columns == 0) return;
  const int64_t spare_width =
      image.width + image.pad_left + image.pad_right - (window.width.taps - 1) * window.width.dilation - 1;
  if (spare_width < 0)
    core.fail(call, rule::kParamRange, "the filter of {} is {} wider than the padded image", call.api, -spare_width);
  window.positions_per_row = spare_width / window.width.stride + 1;
  const uint64_t odd_channels = unfolding.channels % c0;
  if (odd_channels != 0 && (odd_channels < 4 || !std::has_single_bit(odd_channels)))
    core.fail(call, rule::kParamRange,
              "channelSize of {} is {}; beyond a multiple of {}, only a power of two from 4 may remain", call.api,
              unfolding.channels, c0);
  if (unfolding.first_column % c0 != 0)
    core.fail(call, rule::kParamRange, "kStartPt of {} is {}, and must be a multiple of {}", call.api,
              unfolding.first_column, c0);
  if (window.transposes && c0 > kFractalRows && !core.has(arch::kUnfoldTurnsBytes))
    core.fail(call, rule::kUnsupportedDtype, "{} has no transposing {} for {}", core.soc().name, call.api,
              name_of(src.type));

  // The repeats' pieces make one matrix, and a transposition turns all of it.
  const uint64_t row_step = repeat.along_columns ? 0 : round_up(unfolding.rows, kFractalRows);
  const uint64_t column_step = repeat.along_columns ? round_up(unfolding.columns, c0) : 0;
  uint64_t rows = std::max(row_step * repeat.times, round_up(unfolding.rows, kFractalRows));
  uint64_t columns = std::max(column_step * repeat.times, unfolding.columns);
  if (window.transposes) std::swap(rows, columns);
  Fractals whole =
      dst.space == Space::kL0A ? Fractals::in_l0a(core, dst, rows, columns) : Fractals::by_columns(dst, rows);
  if (core.has(arch::kUnfoldDstStride) && repeat.dst_stride != 0)
    whole.column_group_pitch_bytes = repeat.dst_stride * kFractalBytes;
  for (uint64_t i = 0; i < repeat.times; ++i) {
    window.first_row = unfolding.first_row + (repeat.along_columns ? 0 : i * repeat.stride * kFractalRows);
    window.first_column =
        unfolding.first_column +
        (repeat.along_columns ? i * repeat.stride * c0 * arch::kUnfoldStepFractals[core.soc().arch()] : 0);
    window.columns = std::min(unfolding.columns, all_columns - std::min(all_columns, window.first_column));
    CubeUnit(core, call)
        .unfold(
            window.transposes ? whole.from(i * column_step, i * row_step) : whole.from(i * row_step, i * column_step),
            src, window, core.cube.load_padding);
  }
}

}  // namespace belay::kernel
