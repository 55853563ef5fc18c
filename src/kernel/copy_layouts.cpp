// The copies that CANN builds from simpler ones: of slices, and from fractals to rows.
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

constexpr uint64_t kFractalColumns = 16;

View from_element(const View& view, uint64_t index) { return advanced(view, size_bytes(view.type, index), view.type); }

uint64_t burst_elements(const Slice& slice, DataType type) {
  return 8 * slice.burst_blocks * arch::kBlockBytes / size_bits(type);
}

void check_slice(Core& core, const Call& call, const char* side, uint32_t axis, const Slice& slice, DataType type) {
  if (slice.first > slice.last || (slice.length != 0 && slice.last > slice.length)) {
    core.fail(call, rule::kParamRange, "{}SliceInfo[{}] of {} runs from {} to {}, on an axis of {}", side, axis,
              call.api, slice.first, slice.last, slice.length);
  }
  if (axis != 0 && slice.burst_blocks != 1) {
    core.report(call, rule::kParamRange, Severity::kWarning,
                "burstLen of {}SliceInfo[{}] of {} is {}; it must be 1 on every axis but the first", side, axis,
                call.api, slice.burst_blocks);
  }
  const uint64_t burst = burst_elements(slice, type);
  const uint64_t span = slice.last - slice.first + 1;
  if (axis == 0 && (burst == 0 || (span + slice.gap) % (burst + slice.gap) != 0)) {
    core.report(call, rule::kCopyLengthUnaligned, Severity::kWarning,
                "{}SliceInfo[0] of {} spans {} elements, which are not whole bursts of {} with gaps of {}; the rest is "
                "not copied",
                side, call.api, span, burst, slice.gap);
  }
}

void copy_sliced_axes(const Call& call, const View& dst, const View& src, const Slice* to, const Slice* from,
                      uint32_t axis) {
  if (axis == 0) {
    const uint64_t burst = burst_elements(*from, src.type);
    const uint64_t bursts = burst == 0 ? 0 : (from->last - from->first + 1 + from->gap) / (burst + from->gap);
    return copy_pitched(call, from_element(dst, to->first), from_element(src, from->first), bursts,
                        size_bytes(src.type, burst), size_bytes(src.type, burst + to->gap),
                        size_bytes(src.type, burst + from->gap));
  }
  uint64_t dst_pitch = 1;
  uint64_t src_pitch = 1;
  for (uint32_t inner = 0; inner < axis; ++inner) {
    dst_pitch *= to[inner].length;
    src_pitch *= from[inner].length;
  }
  uint64_t target = to[axis].first;
  for (uint64_t source = from[axis].first; source <= from[axis].last; source += from[axis].gap + 1) {
    copy_sliced_axes(call, from_element(dst, target * dst_pitch), from_element(src, source * src_pitch), to, from,
                     axis - 1);
    target += to[axis].gap + 1;
  }
}

}  // namespace

void copy_slices(const Call& call, const View& dst, const View& src, const Slice* to, const Slice* from,
                 uint32_t axes) {
  constexpr uint32_t kMaxAxes = 8;
  Core& core = Core::current();
  if (axes == 0 || axes > kMaxAxes)
    core.fail(call, rule::kParamRange, "dimValue of {} is {}, outside 1 to {}", call.api, axes, kMaxAxes);
  if (core.skips_copy(dst.space, src.space)) return;
  follow(core, call, Page::kCopySlices, copied_as(src.type));
  for (uint32_t axis = 0; axis < axes; ++axis) {
    check_slice(core, call, "src", axis, from[axis], src.type);
    check_slice(core, call, "dst", axis, to[axis], src.type);
  }
  if (to->burst_blocks != from->burst_blocks) {
    core.report(call, rule::kParamRange, Severity::kError,
                "burstLen of {} is {} in the source and {} in the destination; the two must be equal", call.api,
                from->burst_blocks, to->burst_blocks);
  }
  copy_sliced_axes(call, dst, src, to, from, axes - 1);
}

void copy_from_fractals(const Call& call, const View& dst, const View& src, const FromFractals& shape) {
  Core& core = Core::current();
  const uint64_t matrices = core.within(call, "ndNum", shape.matrices, 4095);
  if (matrices == 0 || core.skips_copy(dst.space, src.space)) return;
  follow(core, call, Page::kCopyFromFractals, copied_as(src.type));
  const uint64_t rows = from_one_to(core, call, "nValue", shape.rows, 8192);
  const uint64_t columns = from_one_to(core, call, "dValue", shape.columns, 8192);
  if (columns % kFractalColumns != 0) {
    core.report(call, rule::kParamRange, Severity::kError, "dValue of {} is {}, which is not a multiple of {}",
                call.api, columns, kFractalColumns);
  }
  // A stride that is never taken may be anything.
  if (columns > kFractalColumns) core.within(call, "srcNStride", shape.src_column_rows, 4096);
  if (rows > 1) from_one_to(core, call, "dstDStride", shape.dst_pitch, UINT16_MAX);
  if (matrices > 1) {
    from_one_to(core, call, "srcNdMatrixStride", shape.src_matrix_fractals, 512);
    from_one_to(core, call, "dstNdMatrixStride", shape.dst_matrix_pitch, UINT16_MAX);
  }
  const uint64_t row_bytes = size_bytes(src.type, kFractalColumns);
  for (uint64_t matrix = 0; matrix < matrices; ++matrix) {
    const View first = from_element(src, matrix * shape.src_matrix_fractals * kFractalColumns * kFractalColumns);
    for (uint64_t column = 0; column < columns; column += kFractalColumns) {
      copy_pitched(call, from_element(dst, matrix * shape.dst_matrix_pitch + column),
                   from_element(first, column * shape.src_column_rows), rows, row_bytes,
                   size_bytes(src.type, shape.dst_pitch), row_bytes);
    }
  }
}

}  // namespace belay::kernel
