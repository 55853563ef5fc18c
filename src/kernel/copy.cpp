// DataCopy, DataCopyPad and atomics.
#include <algorithm>

#include "base/arithmetic.h"
#include "base/option.h"
#include "check/footprints.h"
#include "isa/support.h"
#include "kernel/cube/limits.h"
#include "kernel/cube/tables.h"
#include "kernel/parcels.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using arch::kBlockBytes;
using isa::Lanes;
using isa::Operand;

constexpr uint64_t kMaxRows = 4095;
constexpr uint64_t kMaxPaddedRowBytes = 2097151;

struct Side {
  const View& view;
  uint64_t row_bytes;
  uint64_t pitch_bytes;
  bool is_aligned = true;  // false for the rest of a copy whose start has been checked
};

struct Fill {
  isa::Filler filler = isa::Filler::kValue;
  uint64_t left_bytes = 0;
  uint64_t value = 0;
};

void transfer(Core& core, const Call& call, Opcode opcode, uint64_t rows, const Side& dst, const Side& src,
              const Fill& fill = {}) {
  core.require_same_type(call, dst.view, src.view);
  if (rows == 0 || src.row_bytes == 0 || dst.row_bytes == 0 || core.skips_copy(dst.view.space, src.view.space)) return;
  Operand to = core.rows(dst.view, rows, dst.row_bytes, dst.pitch_bytes);
  if (!dst.is_aligned) to.alignment_bytes = 1;
  Operand from = core.rows(src.view, rows, src.row_bytes, src.pitch_bytes);
  const bool on_cube_path = isa::is_cube_memory(to.space) || isa::is_cube_memory(from.space);
  const bool is_plain = to.space <= Space::kL1 && from.space <= Space::kL1 && to.space != from.space;
  if (on_cube_path && !is_plain) refuse_path(core, call, to.space, from.space);
  if (from.space == Space::kL1 && to.space == Space::kGlobal) require_form(core, call, limit::kL1ToGlobal);
  if (from.space == Space::kGlobal && to.space == Space::kL1 && opcode == Opcode::kCopyPadded)
    require_form(core, call, limit::kPaddedIntoL1);
  const Pipe pipe = isa::pipe_between(to.space, from.space);
  isa::Instruction instruction = instruction_for(call, opcode, pipe, {&to, 1}, {&from, 1});
  instruction.mode = static_cast<uint8_t>(fill.filler);
  instruction.left_padding_bytes = static_cast<uint8_t>(fill.left_bytes);
  instruction.padding_value = fill.value;
  if (to.space == Space::kGlobal) {
    instruction.reduction = core.control.atomic;
    instruction.atomic_type = core.control.atomic_type;
  }
  const ControlState::Loops& loops = pipe == Pipe::kMte2 ? core.control.load_loops : core.control.store_loops;
  if (on_cube_path || to.space == from.space || !loops.is_on()) return issue_move(core, instruction);
  for (uint64_t outer = 0; outer < loops.outer.count; ++outer) {
    for (uint64_t inner = 0; inner < loops.inner.count; ++inner) {
      to.address = dst.view.address + outer * loops.outer.dst_step_bytes + inner * loops.inner.dst_step_bytes;
      from.address = src.view.address + outer * loops.outer.src_step_bytes + inner * loops.inner.src_step_bytes;
      core.issue(instruction);
    }
  }
}

uint64_t padding_bytes(Core& core, const Call& call, const char* parameter, int64_t elements, DataType type) {
  const uint64_t bytes = size_bytes(type, elements);
  if (bytes > kBlockBytes)
    core.fail(call, rule::kParamRange, "{} of {} is {} bytes, and the limit is {}", parameter, call.api, bytes,
              kBlockBytes);
  return bytes;
}

void follow_plain_copy(Core& core, const Call& call, const View& dst, const View& src) {
  if (isa::is_cube_memory(dst.space) || isa::is_cube_memory(src.space) || core.skips_vector_work()) return;
  const bool is_within_ub = dst.space == Space::kUnified && src.space == Space::kUnified;
  follow(core, call, is_within_ub ? Page::kCopyWithinUb : Page::kCopyWithGlobal, copied_as(src.type));
  const uint64_t element_bytes = size_bytes(src.type);
  if (!is_within_ub && ((dst.space == Space::kGlobal ? dst : src).address & (element_bytes - 1)) != 0) {
    core.report(call, rule::kParamRange, Severity::kWarning,
                "the global address of {} is not a multiple of {}, the size of its {} elements; DataCopyPad takes any",
                call.api, element_bytes, name_of(src.type));
  }
}

// Belay reads a whole row before it writes it, and the chip does not.
void check_moves_down(Core& core, const Call& call, uint64_t rows, const Side& dst, const Side& src) {
  if (dst.view.space != Space::kUnified || src.view.space != Space::kUnified || dst.view.address <= src.view.address ||
      core.skips_vector_work() ||
      !check::shared_bytes(core.rows(dst.view, rows, dst.row_bytes, dst.pitch_bytes),
                           core.rows(src.view, rows, src.row_bytes, src.pitch_bytes)))
    return;
  core.report(call, rule::kVectorOverlap, Severity::kWarning,
              "the destination of {} starts inside its source, so the chip may read what it has overwritten", call.api);
}

// The rows and their bytes, which DataCopyPad has in every mode.
std::pair<uint64_t, uint64_t> padded_rows(Core& core, const Call& call, const View& dst, const View& src, Rows& rows) {
  if (!core.skips_copy(dst.space, src.space)) follow(core, call, Page::kCopyPadded, copied_as(src.type));
  const uint64_t count = core.within(call, "blockCount", rows.count, kMaxRows);
  const uint64_t bytes = core.within(call, "blockLen", rows.length, kMaxPaddedRowBytes);
  if (bytes % size_bytes(src.type) != 0) {
    core.report(call, rule::kParamRange, Severity::kError,
                "blockLen of {} is {} bytes, which is no whole number of {} elements", call.api, bytes,
                name_of(src.type));
  }
  if (core.has(arch::kSignedCopyGaps) && count > 1) {
    constexpr uint64_t kMaxGlobalGapBytes = (uint64_t{1} << 40) - 1;
    const auto limit = [&](const char* parameter, int64_t& gap, const View& side) {
      gap = static_cast<int64_t>(
          core.within(call, parameter, gap, side.space == Space::kGlobal ? kMaxGlobalGapBytes : UINT16_MAX));
    };
    // A load may step back to the start of its row, and no further.
    if (src.space != Space::kGlobal || rows.src_gap >= 0) {
      limit("srcStride", rows.src_gap, src);
    } else if (rows.src_gap < -static_cast<int64_t>(bytes)) {
      core.fail(call, rule::kParamRange, "srcStride of {} is {}, below -blockLen, which is -{}", call.api, rows.src_gap,
                bytes);
    }
    limit("dstStride", rows.dst_gap, dst);
  }
  return {count, bytes};
}

Fill fill_of(Core& core, const Call& call, const Padding& padding, DataType type) {
  if (!padding.has_value && !core.control.pad_value) return {isa::Filler::kUndefined};
  const uint64_t value = padding.has_value ? padding.value : *core.control.pad_value;
  if (size_bits(type) == 64 && value != 0)
    core.report(call, rule::kParamRange, Severity::kError, "paddingValue of {} must be 0 for a 64-bit type", call.api);
  return {isa::Filler::kValue, 0, value};
}

}  // namespace

void copy_elements(Call call, View dst, View src, int64_t count) {
  Core& core = Core::current();
  const uint64_t bytes = size_bytes(src.type, core.within(call, "count", count, UINT32_MAX));
  const uint64_t lost_bytes = core.skips_copy(dst.space, src.space) ? 0 : bytes % kBlockBytes;
  if (lost_bytes != 0) {
    core.report(call, rule::kCopyLengthUnaligned, Severity::kWarning,
                "{} of {} elements is {} bytes, not a multiple of 32, so the last {} are not copied; use DataCopyPad",
                call.api, count, bytes, lost_bytes);
  }
  if (is_table(dst.space)) return load_table(core, call, dst, src, round_down(bytes, kBlockBytes));
  copy_blocks(call, dst, src, {1, static_cast<int64_t>(bytes / kBlockBytes), 0, 0});
  if (lost_bytes == 0) return;
  const View tail = advanced(dst, bytes - lost_bytes, dst.type);
  core.announce(isa::event::TailLost{core.rows(tail, 1, lost_bytes, 0), call.api, call.where});
}

void copy_blocks(Call call, View dst, View src, Rows rows) {
  Core& core = Core::current();
  if (is_table(dst.space)) return load_table(core, call, dst, src, rows);
  const uint64_t row_bytes = core.within(call, "blockLen", rows.length, UINT16_MAX) * kBlockBytes;
  const uint64_t count = core.within(call, "blockCount", rows.count, kMaxRows);
  const Side to{dst, row_bytes, row_bytes + rows.dst_gap * kBlockBytes};
  const Side from{src, row_bytes, row_bytes + rows.src_gap * kBlockBytes};
  if (count * row_bytes != 0) {
    follow_plain_copy(core, call, dst, src);
    check_moves_down(core, call, count, to, from);
  }
  transfer(core, call, Opcode::kCopy, count, to, from);
}

void copy_padded(Call call, View dst, View src, Rows rows, Padding padding) {
  Core& core = Core::current();
  const auto [count, bytes] = padded_rows(core, call, dst, src, rows);
  if (dst.space == Space::kGlobal) {
    const uint64_t local_bytes = round_up(bytes, kBlockBytes);
    return transfer(core, call, Opcode::kCopyPadded, count, {dst, bytes, bytes + rows.dst_gap},
                    {src, local_bytes, local_bytes + rows.src_gap * kBlockBytes});
  }
  const uint64_t left_bytes = padding_bytes(core, call, "leftPadding", padding.left_elements, src.type);
  const uint64_t right_bytes = padding_bytes(core, call, "rightPadding", padding.right_elements, src.type);
  const bool pads = left_bytes + right_bytes != 0 || (padding.has_value && core.has(arch::kPadsWithoutCounts));
  Fill fill = pads ? fill_of(core, call, padding, src.type) : Fill{isa::Filler::kFirstElement};
  fill.left_bytes = left_bytes;
  const uint64_t local_bytes = round_up(left_bytes + bytes + right_bytes, kBlockBytes);
  transfer(core, call, Opcode::kCopyPadded, count, {dst, local_bytes, local_bytes + rows.dst_gap * kBlockBytes},
           {src, bytes, bytes + rows.src_gap}, fill);
}

void copy_compact(Call call, View dst, View src, Rows rows, Padding padding) {
  Core& core = Core::current();
  (dst.space == Space::kGlobal ? rows.src_gap : rows.dst_gap) = 0;
  const auto [count, bytes] = padded_rows(core, call, dst, src, rows);
  if (dst.space == Space::kGlobal)
    return transfer(core, call, Opcode::kCopyPadded, count, {dst, bytes, bytes + rows.dst_gap}, {src, bytes, bytes});
  if (count * bytes == 0) return;
  // Only the last row is padded, to the end of its block.
  const uint64_t earlier = count - 1;
  const uint64_t pitch_bytes = bytes + rows.src_gap;
  transfer(core, call, Opcode::kCopyPadded, earlier, {dst, bytes, bytes}, {src, bytes, pitch_bytes});
  transfer(core, call, Opcode::kCopyPadded, 1,
           {advanced(dst, earlier * bytes, dst.type), round_up(count * bytes, kBlockBytes) - earlier * bytes, 0,
            earlier == 0},
           {advanced(src, earlier * pitch_bytes, src.type), bytes, 0}, fill_of(core, call, padding, src.type));
}

void copy_pitched(const Call& call, const View& dst, const View& src, uint64_t rows, uint64_t row_bytes,
                  uint64_t dst_pitch_bytes, uint64_t src_pitch_bytes) {
  const auto length = [&](const View& view) {
    return view.space == Space::kGlobal ? row_bytes : round_up(row_bytes, kBlockBytes);
  };
  transfer(Core::current(), call, Opcode::kCopyPadded, rows, {dst, length(dst), dst_pitch_bytes},
           {src, length(src), src_pitch_bytes});
}

void set_copy_loops(const Call& call, bool of_loads, CopyLoop inner, CopyLoop outer) {
  constexpr uint64_t kMaxLocal = (1 << 21) - 1;
  constexpr uint64_t kMaxGlobal = (uint64_t{1} << 40) - 1;
  Core& core = Core::current();
  if (!core.has(arch::kExtendedCalls)) unsupported(call, "only the 950 repeats a copy in loops");
  for (CopyLoop* loop : {&inner, &outer}) {
    loop->count = core.within(call, "a loop's size", static_cast<int64_t>(loop->count), kMaxLocal);
    if (loop->count <= 1) continue;
    loop->src_step_bytes = core.within(call, "a source's stride", static_cast<int64_t>(loop->src_step_bytes),
                                       of_loads ? kMaxGlobal : kMaxLocal);
    loop->dst_step_bytes = core.within(call, "a destination's stride", static_cast<int64_t>(loop->dst_step_bytes),
                                       of_loads ? kMaxLocal : kMaxGlobal);
  }
  (of_loads ? core.control.load_loops : core.control.store_loops) = {inner, outer, call.where};
}

void set_pad_value(uint64_t value) { Core::current().control.pad_value = value; }

void set_atomic(const Call& call, isa::Reduction reduction, DataType type) {
  Core& core = Core::current();
  core.control.atomic = reduction;
  core.control.atomic_set_at = call.where;
  if (reduction == isa::Reduction::kNone) return;
  if (reduction != isa::Reduction::kSum) follow(core, call, Page::kAtomicExtremes);
  set_atomic_type(call, type);
}

void set_atomic_type(const Call& call, DataType type) {
  Core& core = Core::current();
  if (const auto reason = isa::why_not_atomic(type, core.soc().arch())) {
    core.fail(call, rule::kUnsupportedDtype, "{} has no {} {}", core.soc().name, call.api, *reason);
  }
  core.control.atomic_type = type;
}

}  // namespace belay::kernel
