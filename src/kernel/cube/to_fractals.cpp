// The forms of DataCopy that turn ND or DN into NZ.
#include <numeric>

#include "base/arithmetic.h"
#include "kernel/cube/limits.h"
#include "kernel/cube/unit.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using arch::kBlockBytes;

// Row r of group g goes to block r * row_pitch + g * group_pitch.
bool blocks_collide(uint64_t rows, uint64_t row_pitch, uint64_t groups, uint64_t group_pitch) {
  if (row_pitch == 0 || group_pitch == 0) return (row_pitch == 0 && rows > 1) || (group_pitch == 0 && groups > 1);
  const uint64_t common = std::gcd(row_pitch, group_pitch);
  return group_pitch / common < rows && row_pitch / common < groups;
}

// CANN changes the layout in UB first. Without a TPipe, nothing says which bytes are free.
void expect_free_ub(Core& core, const Call& call, uint64_t bytes) {
  if (bytes == 0 || core.buffers.newest_pipe() == nullptr) return;
  if (const uint64_t free_bytes = remaining_buffer(call).bytes; free_bytes < bytes) {
    core.report(call, rule::kUbCapacity, Severity::kWarning,
                "{} from ND to NZ needs {} bytes of free UB on this chip, and the buffers leave {}", call.api, bytes,
                free_bytes);
  }
}

void check_copy_into_l1(Core& core, const Call& call, const View& src, const ToFractals& shape, uint64_t groups) {
  if (shape.src_by_columns) require_form(core, call, limit::kColumnsToFractals);
  require_moved_type(core, call, limit::kMadeFractals, src.type);
  if (src.space == Space::kUnified) {
    require_form(core, call, limit::kUbToFractals);
    hold_to(core, call, limit::kMatricesFromUb, shape.matrices);
    hold_to(core, call, limit::kRowsFromUb, shape.rows);
    hold_to(core, call, limit::kColumnsFromUb, shape.columns);
  }
  if (shape.matrices == 0 || shape.rows == 0 || groups == 0) return;
  hold_to(core, call, limit::kWideRow, shape.columns);
  if (shape.rows > 1) hold_to(core, call, limit::kSourcePitch, shape.src_pitch);
  if (shape.matrices > 1) hold_to(core, call, limit::kMatrixPitch, shape.dst_matrix_pitch);
  if (blocks_collide(shape.rows, shape.dst_row_pitch, groups, shape.dst_group_pitch)) {
    report_own_overlap(core, call, Severity::kError,
                       fmt::format("it has {} rows of {} blocks, a dstNzNStride of {} and a dstNzC0Stride of {}",
                                   shape.rows, groups, shape.dst_row_pitch, shape.dst_group_pitch));
  } else if (shape.matrices > 1 && shape.dst_matrix_pitch == 0) {
    report_own_overlap(core, call, Severity::kError, "it has several matrices, and a dstNzMatrixStride of 0");
  } else {
    hold_to(core, call, limit::kGroupPitch, shape.dst_group_pitch);
    hold_to(core, call, limit::kRowPitch, shape.dst_row_pitch);
  }
  const uint64_t blocks = (groups - 1) * shape.dst_group_pitch + (shape.rows - 1) * shape.dst_row_pitch + 1;
  expect_free_ub(core, call,
                 src.space == Space::kUnified ? blocks * kBlockBytes : limit::kFractalStagingBytes[core.soc().arch()]);
}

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
  const DataType type = size_bits(src.type) == 4 ? DataType::kInt8 : src.type;
  const uint64_t matrices = core.within(call, "ndNum", static_cast<int64_t>(shape.matrices), 4095);
  const uint64_t rows = core.within(call, "nValue", static_cast<int64_t>(shape.rows), 16384);
  const uint64_t group_pitch_bytes =
      core.within(call, "dstNzC0Stride", static_cast<int64_t>(shape.dst_group_pitch), 16384) * kBlockBytes;
  const uint64_t row_pitch_bytes =
      core.within(call, "dstNzNStride", static_cast<int64_t>(shape.dst_row_pitch), 16384) * kBlockBytes;
  if (dst.space == Space::kL1)
    check_copy_into_l1(core, call, src, shape, divide_up(size_bytes(type, shape.columns), kBlockBytes));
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

}  // namespace belay::kernel
