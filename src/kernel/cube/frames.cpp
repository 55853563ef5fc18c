// The Tensor API's Copy, which chooses its instruction by the two layouts.
#include "belay/abi/kernel/frames.h"

#include "base/arithmetic.h"
#include "kernel/cube/limits.h"
#include "kernel/cube/tables.h"
#include "kernel/cube/unit.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using isa::kFractalRowBytes;
using isa::kFractalRows;

constexpr int64_t kPair = 2;

bool is_plain(const Frame& frame) { return frame.rows.inner == 1 && frame.columns.inner == 1; }

// Whether neighbours in memory are in one column.
bool is_by_columns(const Frame& frame) {
  if (is_plain(frame))
    return frame.columns.outer_stride != 1 || (frame.columns.outer == 1 && frame.rows.outer_stride == 1);
  return frame.rows.inner > 1 && frame.rows.inner_stride == 1;
}

uint64_t pitch_bytes(const Frame& frame, const FrameAxis& axis) {
  return size_bytes(frame.view.type, axis.outer_stride);
}

View batch_of(const Frame& frame, int64_t batch) { return skipping(frame.view, batch * frame.batch_stride); }

[[noreturn]] void refuse_layouts(const CubeUnit& unit, const Frame& dst, const Frame& src) {
  unit.fail(rule::kParamRange, "{} cannot turn fractals of {} x {} in {} into ones of {} x {} in {}, for {}",
            unit.call.api, src.rows.inner, src.columns.inner, isa::name_of(src.view.space), dst.rows.inner,
            dst.columns.inner, isa::name_of(dst.view.space), name_of(dst.view.type));
}

// Two scales along K move as one element of 16 bits.
void copy_scales(const CubeUnit& unit, const Frame& dst, const Frame& src, uint64_t rows, uint64_t columns) {
  const uint64_t pairs = divide_up(columns, kPair);
  if (src.rows.inner == kFractalRows) {
    return unit.copy_rows({dst.view, pitch_bytes(dst, dst.rows)}, {src.view, pitch_bytes(src, src.rows)},
                          divide_up(rows, kFractalRows), pairs * isa::kScaleFractalBytes);
  }
  const Pitched to{advanced(dst.view, 0, DataType::kUint16), isa::kScaleFractalBytes};
  const View from = advanced(src.view, 0, DataType::kUint16);
  if (src.columns.inner == kPair)
    return unit.scatter_rows(to, pitch_bytes(dst, dst.rows), {from, pitch_bytes(src, src.columns)}, pairs,
                             rows * kPair);
  if (!is_plain(src) || is_by_columns(src)) refuse_layouts(unit, dst, src);
  unit.scatter_columns(to, pitch_bytes(dst, dst.rows), {from, pitch_bytes(src, src.rows)}, pairs, rows);
}

// `dst` is by rows.
void copy_matrix(const CubeUnit& unit, const Frame& dst, const Frame& src) {
  const DataType type = src.view.type;
  const uint64_t rows = std::min(dst.rows.length(), src.rows.length());
  const uint64_t columns = std::min(dst.columns.length(), src.columns.length());
  const uint64_t row_bytes = size_bytes(type, columns);
  if (dst.view.space == Space::kBiasTable || dst.view.space == Space::kFixpipeBuffer)
    return load_table(unit.core, unit.call, dst.view, src.view, round_up(rows * row_bytes, arch::kBlockBytes));
  unit.core.require_same_type(unit.call, dst.view, src.view);
  if (dst.columns.inner == kPair) return copy_scales(unit, dst, src, rows, columns);
  if (is_plain(dst)) {
    if (!is_plain(src) || (is_by_columns(src) && columns > 1)) refuse_layouts(unit, dst, src);
    return copy_pitched(unit.call, dst.view, src.view, rows, row_bytes, pitch_bytes(dst, dst.rows),
                        pitch_bytes(src, src.rows));
  }
  const bool is_into_l1 = dst.view.space == Space::kL1;
  if (dst.rows.inner != kFractalRows || dst.columns.inner != isa::fractal_columns(type) ||
      (is_plain(src) && !is_into_l1))
    refuse_layouts(unit, dst, src);
  const Fractals to{dst.view, pitch_bytes(dst, dst.rows), pitch_bytes(dst, dst.columns)};
  const uint64_t down_bytes = pitch_bytes(src, src.rows);
  const uint64_t across_bytes = pitch_bytes(src, src.columns);
  if (is_plain(src) && is_by_columns(src)) {
    if (size_bits(type) < 8) refuse_layouts(unit, dst, src);
    return unit.scatter_columns({dst.view, kFractalRowBytes}, to.column_group_pitch_bytes, {src.view, across_bytes},
                                rows, columns);
  }
  if (is_plain(src))
    return unit.scatter_rows({dst.view, kFractalRowBytes}, to.column_group_pitch_bytes, {src.view, down_bytes}, rows,
                             row_bytes);
  if (!is_by_columns(src)) return unit.copy(to, {src.view, down_bytes, across_bytes}, rows, columns);
  if (is_into_l1) refuse_layouts(unit, dst, src);
  unit.transpose(to, {src.view, across_bytes, down_bytes}, columns, rows);
}

bool has_path(Space dst, Space src) {
  if (src == Space::kL1) return dst != Space::kL1 && dst != Space::kL0C && dst != Space::kGlobal;
  if (src == Space::kUnified) return dst == Space::kGlobal || dst == Space::kL1;
  return src == Space::kGlobal && (dst == Space::kL1 || dst == Space::kUnified);
}

}  // namespace

View view_of_pointer(Space space, const volatile void* pointer, DataType type) {
  const Core& core = Core::current();
  const auto address = reinterpret_cast<uint64_t>(pointer);
  if (space == Space::kNone) space = core.space_near(address);
  if (space == Space::kGlobal) return {.address = address, .space = space, .type = type};
  if (space != Space::kScalesOfA && space != Space::kScalesOfB) return view_at(space, pointer, type);
  const Space l0 = space == Space::kScalesOfA ? Space::kL0A : Space::kL0B;
  return scales_beside(core, view_at(l0, reinterpret_cast<const void*>(address * isa::kBytesPerScaleByte), type));
}

void copy_frame(const Call& call, Frame dst, Frame src) {
  Core& core = Core::current();
  const bool is_to_vector = src.view.space == Space::kL1 && dst.view.space == Space::kUnified;
  if (is_to_vector ? core.leaves_to_cube(call) : core.skips_copy(dst.view.space, src.view.space)) return;
  if (!has_path(dst.view.space, src.view.space)) refuse_path(core, call, dst.view.space, src.view.space);
  if (is_by_columns(dst)) {
    std::swap(dst.rows, dst.columns);
    std::swap(src.rows, src.columns);
  }
  core.cube.partner = 0;
  for (int64_t batch = 0; batch < std::min(dst.batches, src.batches); ++batch)
    copy_matrix({core, call}, {batch_of(dst, batch), dst.rows, dst.columns},
                {batch_of(src, batch), src.rows, src.columns});
}

void drain_frame(const Call& call, const Frame& dst, const Frame& src, const Frame& scales, Drain options) {
  options.rows = std::min(dst.rows.length(), src.rows.length());
  options.columns = std::min(dst.columns.length(), src.columns.length());
  options.src_pitch_rows = src.columns.outer_stride / isa::kResultColumns;
  options.order = !is_plain(dst) ? Order::kFractals : is_by_columns(dst) ? Order::kColumns : Order::kRows;
  options.dst_pitch = options.order == Order::kRows ? dst.rows.outer_stride : dst.columns.outer_stride;
  options.counts_rows = true;
  set_drained_matrices({});
  for (int64_t batch = 0; batch < std::min(dst.batches, src.batches); ++batch) {
    if (batch < scales.batches) load_quant_vector(call, batch_of(scales, batch), options.columns);
    drain(call, batch_of(dst, batch), batch_of(src, batch), options);
  }
}

}  // namespace belay::kernel
