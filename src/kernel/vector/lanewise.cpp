// Arithmetic, casts, comparisons and the basic Select.
#include <bit>
#include <cstring>

#include "base/arithmetic.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

View dequant_scale(Core& core, const Call& call) {
  if (!core.control.dequant_scale && !core.has(arch::kDefaultDequantScale)) {
    core.report(call, rule::kParamRange, Severity::kError,
                "{} from int32 to half multiplies by a scale, and SetDeqScale has set none", call.api);
  }
  return immediate(DataType::kFloat32, std::bit_cast<uint32_t>(core.control.dequant_scale.value_or(1.0F)));
}

// The 910B lets 32-bit And and Or through in the count form, and counts 16-bit lanes.
bool counts_halves_of_words(const Core& core, Opcode opcode, const Extent& extent, DataType type) {
  return (opcode == Opcode::kAnd || opcode == Opcode::kOr) && extent.form == Extent::Form::kCount &&
         core.has(arch::kBitwiseCountsHalves) && (type == DataType::kInt32 || type == DataType::kUint32);
}

bool takes_scale(Opcode opcode, const View& dst, const View& src) {
  return opcode == Opcode::kCast && src.type == DataType::kInt32 && dst.type == DataType::kFloat16;
}

void check_distance(Core& core, const Call& call, const View& scalar, int64_t lane_bits) {
  const auto distance = static_cast<int64_t>(load_value(scalar.type, &scalar.address, 0));
  if (distance < 0 || distance > lane_bits)
    core.report(call, rule::kParamRange, Severity::kError, "{} shifts by {}, outside 0 to {}", call.api, distance,
                lane_bits);
}

Strided as_words(Strided tensor) {
  tensor.view.type = DataType::kUint16;
  return tensor;
}

// Most chips compare whole repeats, whatever the mask.
Lanes whole_repeats(Core& core, const Call& call, const Extent& extent, uint64_t per_repeat) {
  if (extent.form != Extent::Form::kCount) {
    return Lanes::rows(core.within(call, "repeatTime", extent.repeats, arch::kMaxRepeats), per_repeat);
  }
  const uint64_t count = resolve(core, call, extent, per_repeat).total_span();
  if (count % per_repeat != 0) {
    core.report(call, rule::kParamRange, Severity::kError,
                "count of {} is {}, not a multiple of {} elements (256 bytes); the chip would compare only {}",
                call.api, count, per_repeat, round_down(count, per_repeat));
  }
  return Lanes::rows(count / per_repeat, per_repeat);
}

bool leaves_buffer(const Operand& operand) {
  return operand.address - operand.buffer.begin + operand.reach_bytes() > operand.buffer.bytes;
}

// Where a whole repeat would pass the end of a source, the bits that the mask leaves out are garbage that the author
// has not asked for. They are left unwritten, and reading their lanes is no fault.
Lanes compared_lanes(Core& core, const Call& call, const Extent& extent, const Strided& src0, const Strided& src1,
                     uint64_t per_repeat) {
  const auto overruns = [&](const Lanes& lanes) {
    const auto leaves = [&](const Strided& src) {
      return src.view.space == Space::kUnified && leaves_buffer(strided(core, src, lanes, per_repeat));
    };
    return leaves(src0) || leaves(src1);
  };
  const Lanes whole = whole_repeats(core, call, extent, per_repeat);
  if (extent.form == Extent::Form::kCount || !overruns(whole)) return whole;
  const Lanes masked = resolve(core, call, extent, per_repeat);
  return masked.total_span() == 0 || overruns(masked) ? whole : masked;
}

View compare_register() {
  return {.address = isa::kCompareMaskRegister, .space = Space::kRegister, .type = DataType::kUint8};
}

void check_select_scratch(Core& core, const Call& call) {
  const Pool* pipe = core.buffers.newest_pipe();
  const uint64_t ub_bytes = core.soc().core().ub_bytes;
  const uint64_t scratch_bytes = arch::kSelectScratchBytes[core.soc().arch()];
  if (pipe == nullptr || pipe->unified.next + scratch_bytes <= ub_bytes || pipe->unified.next > ub_bytes) return;
  core.report(call, rule::kUbCapacity, Severity::kError,
              "{} in this mode needs the top {} bytes of UB, and the buffers leave {}", call.api, scratch_bytes,
              ub_bytes - pipe->unified.next);
}

}  // namespace

bool is_plain_lanewise(const Core& core, Opcode opcode, const View& dst, const View& src0, const View& src1) {
  using enum isa::Sources;
  const isa::Sources sources = isa::row_of(opcode).sources;
  return sources != kShift && sources != kTwoThenScale && sources != kOwn && opcode != Opcode::kMove &&
         opcode != Opcode::kIndex && (src1.type == src0.type || src1.space == Space::kNone) &&
         !takes_scale(opcode, dst, src0) && !counts_halves_of_words(core, opcode, {Extent::Form::kCount}, dst.type);
}

void refuse_reserved(const Call& call, uint8_t reserved) {
  constexpr const char* kReasons[] = {"repeatStrideMode is reserved, and must stay false",
                                      "strideSizeMode is reserved, and must stay false",
                                      "halfBlock is for CastDequant alone, and must stay false"};
  unsupported(call, kReasons[std::countr_zero(reserved)]);
}

void lanewise(const Call& call, Opcode opcode, uint8_t mode, const Extent& extent, const Strided& dst,
              const Strided& src0, const Strided& src1) {
  Core& core = Core::current();
  core.require_same_type(call, src0.view, src1.view);
  if (counts_halves_of_words(core, opcode, extent, dst.view.type)) {
    return lanewise(call, opcode, mode, extent, as_words(dst), as_words(src0), as_words(src1));
  }
  const uint64_t per_repeat = lanes_per_repeat(dst.view.type, src0.view.type);
  Lanes lanes = resolve(core, call, extent, per_repeat);
  if (opcode == Opcode::kMove && core.control.mask_counts) {
    // Copy alone takes the count to be that of each repeat.
    lanes = Lanes::rows(core.within(call, "repeatTime", extent.repeats, arch::kMaxRepeats), lanes.total_span());
    const Operand from = strided(core, src0, lanes, per_repeat);
    return issue_vector(core, call, Opcode::kPermute, {strided(core, dst, lanes, per_repeat)}, {from});
  }
  const auto operand = [&](const Strided& tensor) { return strided(core, tensor, lanes, per_repeat); };
  const Operand out = operand(dst);
  const auto issue = [&](std::initializer_list<Operand> inputs) {
    issue_vector(core, call, opcode, {out}, inputs, mode);
  };
  if (opcode == Opcode::kIndex) mode = static_cast<uint8_t>(per_repeat);
  if (takes_scale(opcode, dst.view, src0.view)) return issue({operand(src0), operand({dequant_scale(core, call)})});
  using enum isa::Sources;
  switch (isa::row_of(opcode).sources) {
    case kOne: return issue({operand(src0)});
    case kShift: check_distance(core, call, src1.view, out.lane_bits); [[fallthrough]];
    case kTwo:
    case kTwoFolding: return issue({operand(src0), operand(src1)});
    case kTwoThenDst: return issue({operand(src0), operand(src1), out});
    case kDstBetween: return issue({operand(src0), out, operand(src1)});
    case kTwoThenScale: return issue({operand(src0), operand(src1), operand({dequant_scale(core, call)})});
    case kOwn: throw std::logic_error("this opcode has a function of its own");
  }
}

void cast_scalar(const Call& call, isa::CastMode mode, const View& value, DataType to, void* result) {
  Core& core = Core::current();
  const Lanes one = Lanes::rows(1, 1);
  const Operand src = core.operand(value, one);
  const Operand dst =
      core.operand({.address = reinterpret_cast<uint64_t>(result), .space = Space::kScalar, .type = to}, one);
  if (value.type != DataType::kFloat32) unsupported(call, "a scalar cast starts from float");
  core.issue(instruction_for(call, Opcode::kCast, Pipe::kScalar, {&dst, 1}, {&src, 1}, static_cast<uint8_t>(mode)));
}

void compare(const Call& call, isa::Comparison comparison, const Extent& extent, const View* dst, const Strided& src0,
             const Strided& src1) {
  Core& core = Core::current();
  const uint64_t per_repeat = lanes_per_repeat(src0.view.type, src0.view.type);
  core.require_same_type(call, src0.view, src1.view);
  const bool obeys_mask = dst == nullptr || core.has(arch::kCompareObeysMask);
  const Lanes lanes =
      obeys_mask ? resolve(core, call, extent, per_repeat) : compared_lanes(core, call, extent, src0, src1, per_repeat);
  const Operand bits =
      dst == nullptr ? bit_operand(core, compare_register(), lanes, 0) : bit_operand(core, *dst, lanes, per_repeat / 8);
  issue_vector(core, call, Opcode::kCompare, {bits},
               {strided(core, src0, lanes, per_repeat), strided(core, src1, lanes, per_repeat)},
               static_cast<uint8_t>(comparison));
}

void select(const Call& call, bool same_bits_each_repeat, const Extent& extent, const Strided& dst,
            const View* selector, const Strided& src0, const Strided* src1) {
  Core& core = Core::current();
  core.require_same_type(call, dst.view, src0.view);
  if (src1 != nullptr) core.require_same_type(call, dst.view, src1->view);
  const DataType type = dst.view.type;
  const uint64_t per_repeat = lanes_per_repeat(type, type);
  const Lanes lanes = resolve(core, call, extent, per_repeat);
  if (selector != nullptr && src1 != nullptr && !same_bits_each_repeat) check_select_scratch(core, call);

  uint64_t held = 0;
  std::memcpy(&held, &core.registers[isa::kCompareMaskRegister], sizeof(held));
  View bits = selector != nullptr ? *selector : compare_register();
  if (selector == nullptr && !same_bits_each_repeat) {
    core.look_at(register_operand(isa::kCompareMaskRegister, isa::kCompareMaskBytes));
    // The register holds the low 32 bits of what GetPhyAddr gave for the selector.
    bits = {.address = static_cast<uint32_t>(held - reinterpret_cast<uint64_t>(core.unified())),
            .buffer_bytes = core.soc().core().physical_ub_bytes(),
            .space = Space::kUnified,
            .type = DataType::kUint8};
  }
  const auto operand = [&](const Strided& tensor) { return strided(core, tensor, lanes, per_repeat); };
  issue_vector(core, call, Opcode::kSelect, {operand(dst)},
               {bit_operand(core, bits, lanes, same_bits_each_repeat ? 0 : per_repeat / 8), operand(src0),
                operand(src1 != nullptr ? *src1 : Strided{immediate(type, held)})});
}

void move_compare_mask(const Call& call, const View& tensor, bool to_register) {
  Core& core = Core::current();
  const Operand held = register_operand(isa::kCompareMaskRegister, isa::kCompareMaskBytes);
  Operand memory = core.operand(tensor, held.lanes, 8);
  memory.alignment_bytes = isa::kCompareMaskBytes;
  issue_vector(core, call, Opcode::kCopy, {to_register ? held : memory}, {to_register ? memory : held});
}

}  // namespace belay::kernel
