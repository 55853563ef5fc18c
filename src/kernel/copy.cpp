// DataCopy, DataCopyPad and atomics.
#include <algorithm>

#include "base/arithmetic.h"
#include "base/option.h"
#include "isa/support.h"
#include "kernel/cube/tables.h"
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
  const Operand to = core.rows(dst.view, rows, dst.row_bytes, dst.pitch_bytes);
  const Operand from = core.rows(src.view, rows, src.row_bytes, src.pitch_bytes);
  const bool on_cube_path = isa::is_cube_memory(to.space) || isa::is_cube_memory(from.space);
  const bool is_plain = to.space <= Space::kL1 && from.space <= Space::kL1 && to.space != from.space;
  if (on_cube_path && !is_plain) refuse_path(core, call, to.space, from.space);
  const Pipe pipe = isa::pipe_between(to.space, from.space);
  isa::Instruction instruction = instruction_for(call, opcode, pipe, {&to, 1}, {&from, 1});
  instruction.mode = static_cast<uint8_t>(fill.filler);
  instruction.left_padding_bytes = static_cast<uint8_t>(fill.left_bytes);
  instruction.padding_value = fill.value;
  if (to.space == Space::kGlobal) {
    instruction.reduction = core.control.atomic;
    instruction.atomic_type = core.control.atomic_type;
  }
  core.issue(instruction);
}

uint64_t padding_bytes(Core& core, const Call& call, const char* parameter, int64_t elements, DataType type) {
  const uint64_t bytes = size_bytes(type, elements);
  if (bytes > kBlockBytes)
    core.fail(call, rule::kParamRange, "{} of {} is {} bytes, and the limit is {}", parameter, call.api, bytes,
              kBlockBytes);
  return bytes;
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
  transfer(core, call, Opcode::kCopy, core.within(call, "blockCount", rows.count, kMaxRows),
           {dst, row_bytes, row_bytes + rows.dst_gap * kBlockBytes},
           {src, row_bytes, row_bytes + rows.src_gap * kBlockBytes});
}

void copy_padded(Call call, View dst, View src, Rows rows, Padding padding) {
  Core& core = Core::current();
  if (!core.has(arch::kCopyPad)) {
    core.report(call, rule::kUnsupportedApi, Severity::kError,
                "{} has no {}; copy whole 32-byte blocks with DataCopy, or choose another SoC with {}", core.soc().name,
                call.api, Option{"soc"});
  }
  const uint64_t count = core.within(call, "blockCount", rows.count, kMaxRows);
  const uint64_t bytes = core.within(call, "blockLen", rows.length, kMaxPaddedRowBytes);
  if (bytes % size_bytes(src.type) != 0) {
    core.report(call, rule::kParamRange, Severity::kError,
                "blockLen of {} is {} bytes, which is no whole number of {} elements", call.api, bytes,
                name_of(src.type));
  }
  if (dst.space == Space::kGlobal) {
    const uint64_t local_bytes = round_up(bytes, kBlockBytes);
    return transfer(core, call, Opcode::kCopyPadded, count, {dst, bytes, bytes + rows.dst_gap},
                    {src, local_bytes, local_bytes + rows.src_gap * kBlockBytes});
  }
  const uint64_t left_bytes = padding_bytes(core, call, "leftPadding", padding.left_elements, src.type);
  const uint64_t right_bytes = padding_bytes(core, call, "rightPadding", padding.right_elements, src.type);
  Fill fill{isa::Filler::kValue, left_bytes, padding.has_value ? padding.value : core.control.pad_value.value_or(0)};
  if (left_bytes + right_bytes == 0) {
    fill.filler = isa::Filler::kFirstElement;
  } else if (!padding.has_value && !core.control.pad_value) {
    fill.filler = isa::Filler::kUndefined;
  } else if (size_bits(src.type) == 64 && fill.value != 0) {
    core.report(call, rule::kParamRange, Severity::kError, "paddingValue of {} must be 0 for a 64-bit type", call.api);
  }
  const uint64_t local_bytes = round_up(left_bytes + bytes + right_bytes, kBlockBytes);
  transfer(core, call, Opcode::kCopyPadded, count, {dst, local_bytes, local_bytes + rows.dst_gap * kBlockBytes},
           {src, bytes, bytes + rows.src_gap}, fill);
}

void copy_pitched(const Call& call, const View& dst, const View& src, uint64_t rows, uint64_t row_bytes,
                  uint64_t dst_pitch_bytes, uint64_t src_pitch_bytes) {
  const auto length = [&](const View& view) {
    return view.space == Space::kGlobal ? row_bytes : round_up(row_bytes, kBlockBytes);
  };
  transfer(Core::current(), call, Opcode::kCopyPadded, rows, {dst, length(dst), dst_pitch_bytes},
           {src, length(src), src_pitch_bytes});
}

void set_pad_value(uint64_t value) { Core::current().control.pad_value = value; }

void set_atomic(const Call& call, isa::Reduction reduction, DataType type) {
  Core& core = Core::current();
  core.control.atomic = reduction;
  core.control.atomic_set_at = call.where;
  if (reduction == isa::Reduction::kNone) return;
  if (reduction != isa::Reduction::kSum && !core.has(arch::kAtomicExtremes)) core.warn_undocumented(call);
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
