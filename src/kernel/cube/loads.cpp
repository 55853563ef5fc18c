// The basic API's ways into L0A and L0B, and its fills.
#include "base/arithmetic.h"
#include "kernel/cube/limits.h"
#include "kernel/cube/unit.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {

namespace {

using arch::kBlockBytes;
using isa::kFractalBytes;
using isa::kFractalRows;

bool is_l0(Space space) { return space == Space::kL0A || space == Space::kL0B; }

// False if the move is the other side's. A call with no `form` is on every chip.
bool begin_load(Core& core, const Call& call, const View& dst, const View& src, bool may_come_from_global,
                const MovedTypes& types, const Form* form = nullptr) {
  core.require_same_type(call, dst, src);
  if (core.skips_copy(dst.space, src.space) && (core.leaves_to_cube(call) || core.skips_vector_work())) return false;
  if (form != nullptr) require_form(core, call, *form);
  const bool from_global = may_come_from_global && src.space == Space::kGlobal &&
                           (dst.space == Space::kL1 || (is_l0(dst.space) && core.has(arch::kGlobalToL0)));
  if (!from_global && !(src.space == Space::kL1 && is_l0(dst.space))) refuse_path(core, call, dst.space, src.space);
  require_moved_type(core, call, types, src.type);
  return true;
}

View fractal_of(const View& view, int64_t index) { return advanced(view, index * kFractalBytes, view.type); }

// A repeat writes `per_repeat` fractals, `inner_pitch` apart, and the next starts `pitch` after it.
bool repeats_collide(uint64_t repeats, uint64_t pitch, uint64_t per_repeat, uint64_t inner_pitch) {
  for (uint64_t inner = 1; inner < per_repeat; ++inner) {
    if (inner * inner_pitch % pitch == 0 && inner * inner_pitch / pitch < repeats) return true;
  }
  return false;
}

void check_registers(Core& core, const Call& call, const View& src, const Image& image, const Unfolding& unfolding) {
  const CubeState& registers = core.cube;
  hold_to(core, call, limit::kImageHeight, image.height);
  hold_to(core, call, limit::kImageWidth, image.width);
  if (!registers.load_padding && (image.pad_left | image.pad_right | image.pad_top | image.pad_bottom) != 0) {
    core.report(call, rule::kParamRange, Severity::kWarning,
                "{} pads the image with a value that nothing has set; call SetLoadDataPaddingValue", call.api);
  }
  if (registers.load_repeat.times > 1) require_form(core, call, limit::kRepeatedUnfolding);
  if (core.has(arch::kUnfoldDstStride))
    hold_to(core, call, unfolding.needs_dst_stride ? limit::kStridedPitch : limit::kUnfoldedPitch,
            registers.load_repeat.dst_stride);
  if (registers.load_boundary_bytes == 0) return;
  require_form(core, call, limit::kLoadBoundary);
  hold_to(core, call, limit::kBoundary, registers.load_boundary_bytes);
  if (src.address >= registers.load_boundary_bytes) {
    core.report(call, rule::kParamRange, Severity::kError,
                "the source of {} starts at L1 offset {}, outside the boundary of {} that SetLoadDataBoundary set",
                call.api, src.address, registers.load_boundary_bytes);
  }
}

// A piece that ends inside a fractal must end the whole matrix too.
void check_piece(Core& core, const Call& call, DataType type, const Unfolding& piece, uint64_t all_rows,
                 uint64_t all_columns) {
  const uint64_t c0 = isa::fractal_columns(type);
  hold_to(core, call, limit::kFirstWindow, piece.first_row);
  if (size_bits(type) < 32 && piece.first_row + round_up(piece.rows, kFractalRows) < all_rows)
    hold_to(core, call, limit::kWindows, piece.rows);
  if (piece.first_column + round_up(piece.columns, c0) < all_columns)
    hold_to(core, call, {"kExtension", 0, limit::kAny, c0, limit::kWindows.severity, limit::kWindows.condition},
            piece.columns);
}

}  // namespace

void fill_cube_memory(const Call& call, const View& dst, int64_t repeats, int64_t blocks, int64_t gap, uint64_t value) {
  Core& core = Core::current();
  if (core.skips_cube_work()) return;
  if (dst.space != Space::kL1 && (!is_l0(dst.space) || !core.has(arch::kL0Fills)))
    core.fail(call, rule::kParamRange, "{} cannot fill a tensor in {} on {}", call.api, isa::name_of(dst.space),
              core.soc().name);
  require_moved_type(core, call, limit::kFilled, dst.type);
  const bool is_whole_fractals = core.has(arch::kFillsWholeFractals);
  const uint64_t unit_bytes = dst.space == Space::kL1 && !is_whole_fractals ? kBlockBytes : kFractalBytes;
  const uint64_t bytes = unit_bytes * (is_whole_fractals ? 1 : core.within(call, "blockNum", blocks, INT16_MAX));
  const uint64_t gap_bytes = is_whole_fractals ? 0 : unit_bytes * core.within(call, "dstGap", gap, INT16_MAX);
  CubeUnit(core, call)
      .fill({dst, bytes + gap_bytes}, core.within(call, "repeatTimes", repeats, INT16_MAX), bytes, value);
}

void load_fractals(const Call& call, const View& dst, const View& src, const FractalRun& run, bool transposes) {
  Core& core = Core::current();
  const bool is_from_l1 = src.space == Space::kL1;
  if (!begin_load(core, call, dst, src, true, is_from_l1 ? limit::kLoadedFromL1 : limit::kLoadedFromGm)) return;
  if (transposes && !is_from_l1) warn_ignored(core, call, "ifTranspose", "when the source is in GM");
  transposes = transposes && is_from_l1;
  if (run.src_stride < 0 && dst.space != Space::kL1)
    core.warn_undocumented({"addrMode of LoadData into L0", call.where});
  if (transposes && size_bits(src.type) != 16) {
    core.fail(call, rule::kUnsupportedDtype,
              "{} transposes only 16-bit types, and is given {}; use LoadDataWithTranspose", call.api,
              name_of(src.type));
  }
  const CubeUnit unit(core, call);
  if (!core.has(arch::kL0Gaps) && is_l0(dst.space) && run.dst_gap != 0 && run.repeats > 1)
    core.warn_undocumented({"dstGap of LoadData into L0", call.where});
  const uint64_t dst_stride = 1 + run.dst_gap;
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
  const bool counts_fractals = run.src_inner_gap >= 0;
  if (!begin_load(core, call, dst, src, false, limit::kTurned,
                  counts_fractals ? &limit::kSquaresByFractals : &limit::kSquareLoads))
    return;
  if (dst.space == Space::kL0A && (!core.has(arch::kSquaresIntoL0A) || src.type == DataType::kInt4))
    refuse_path(core, call, dst.space, src.space);
  const uint64_t c0 = isa::fractal_columns(src.type);
  const uint64_t side = std::max<uint64_t>(c0, kFractalRows);
  const uint64_t square_fractals = side * side / (c0 * kFractalRows);
  const auto src_unit = static_cast<int64_t>(counts_fractals ? 1 : square_fractals);
  if (repeats_collide(run.repeats, 1 + run.dst_gap, square_fractals, 1 + run.dst_inner_gap))
    report_own_overlap(core, call, Severity::kError, "dstGap and dstFracGap put two fractals in one place");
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
  if (!begin_load(core, call, dst, src, true, limit::kLoadedAsGrid)) return;
  if (transposes && src.space != Space::kL1) warn_ignored(core, call, "ifTranspose", "when the source is in GM");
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

void load_scales(const Call& call, const View& l0, const View& src, const FractalGrid& grid) {
  constexpr uint64_t kBytes = isa::kScaleFractalBytes;
  Core& core = Core::current();
  if (core.leaves_to_cube(call)) return;
  require_form(core, call, limit::kMicroscaled);
  if (!is_l0(l0.space) || src.space != Space::kL1) refuse_path(core, call, l0.space, src.space);
  const View first = advanced(src, (grid.first_row * grid.src_stride + grid.first_column) * kBytes, src.type);
  CubeUnit(core, call)
      .copy_rows({scales_beside(core, l0), grid.dst_stride * kBytes}, {first, grid.src_stride * kBytes},
                 core.within(call, "xStep", grid.rows, UINT8_MAX),
                 core.within(call, "yStep", grid.columns, UINT8_MAX) * kBytes);
}

void load_sparse(const Call& call, const View& dst, const View& src, const View& index, int64_t first, int64_t repeats,
                 const char* ignored) {
  constexpr uint64_t kIndexBytes = kFractalBytes / isa::kBytesPerSparseIndexByte;
  Core& core = Core::current();
  if (!begin_load(core, call, dst, src, false, limit::kLoadedFromL1, &limit::kSparse)) return;
  core.require_type(call, src.type, src.type == DataType::kInt8);
  if (ignored != nullptr) warn_ignored(core, call, ignored, "at all: the call moves consecutive fractals as they are");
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
  if (!begin_load(core, call, dst, src, false, limit::kUnfolded,
                  unfolding.needs_dst_stride ? &limit::kStridedUnfolding : nullptr))
    return;
  const std::optional<Image>& described = core.cube.images[unfolding.uses_right_image ? 1 : 0];
  if (!described) {
    core.fail(call, rule::kParamRange, "{} takes the image's shape from SetFmatrix with {}, which has not been called",
              call.api, unfolding.uses_right_image ? "FMATRIX_RIGHT" : "FMATRIX_LEFT");
  }
  const Image& image = *described;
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
  const int64_t spare_height =
      image.height + image.pad_top + image.pad_bottom - (window.height.taps - 1) * window.height.dilation - 1;
  check_registers(core, call, src, image, unfolding);
  check_piece(core, call, src.type, unfolding,
              window.positions_per_row * (std::max<int64_t>(spare_height, 0) / window.height.stride + 1), all_columns);
  const uint64_t odd_channels = unfolding.channels % c0;
  const uint64_t fewest_channels = src.type == DataType::kInt4 ? 8 : 4;
  if (odd_channels != 0 && (odd_channels < fewest_channels || !std::has_single_bit(odd_channels)))
    core.fail(call, rule::kParamRange,
              "channelSize of {} is {}; beyond a multiple of {}, only a power of two from {} may remain", call.api,
              unfolding.channels, c0, fewest_channels);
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
            src, window, core.cube.load_padding.value_or(0));
  }
}

}  // namespace belay::kernel
