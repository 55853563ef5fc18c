// Arithmetic, casts, comparisons and the basic Select.
#include <bit>
#include <cstring>

#include "base/arithmetic.h"
#include "isa/support.h"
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

// The 910B lets any dtype through the count form of And and Or, and counts 16-bit lanes.
bool counts_words(const Core& core, Opcode opcode, bool by_count, DataType type) {
  return (opcode == Opcode::kAnd || opcode == Opcode::kOr) && by_count && core.has(arch::kBitwiseCountsHalves) &&
         (isa::kWords & isa::set_of(type)) == 0;
}

// The page has this for 32-bit integers alone.
void warn_of_counted_words(Core& core, const Call& call, DataType type) {
  if (type == DataType::kInt32 || type == DataType::kUint32 || core.skips_vector_work()) return;
  core.report(call, rule::kBeyondCann, Severity::kWarning,
              "CANN documents no {} for {}; {} takes the tensors as uint16, and the count as one of 16-bit lanes",
              call.api, name_of(type), core.soc().name);
}

bool inverts_floats(const Core& core, Opcode opcode, DataType type) {
  return opcode == Opcode::kNot &&
         (isa::row_of(opcode).types.same.taken[core.soc().arch()] & isa::kFloats & isa::set_of(type)) != 0;
}

bool has_nibbles(const View& dst, const View& src) { return size_bits(dst.type) == 4 || size_bits(src.type) == 4; }

void check_whole_bytes(Core& core, const Call& call, const Lanes& lanes) {
  constexpr uint64_t kEvenBits = 0x5555555555555555;
  const auto splits_pair = [](uint64_t bits) { return ((bits ^ bits >> 1) & kEvenBits) != 0; };
  if (lanes.empty() || (lanes.in_last % 2 == 0 && std::ranges::none_of(lanes.bits, splits_pair))) return;
  core.report(call, rule::kParamRange, Severity::kError,
              "{} of int4 takes only one of the two elements of a byte; its count or mask must cover whole pairs",
              call.api);
}

// Copy's page lets it be 0.
bool folds_blocks(Opcode opcode, const Strided& dst) { return dst.block_stride == 0 && opcode != Opcode::kMove; }

void check_result_blocks(Core& core, const Call& call, const Operand& dst) {
  if (dst.lanes.empty() || dst.lanes.per_repeat <= dst.block_lanes()) return;
  core.report(call, rule::kParamRange, Severity::kWarning,
              "dstBlkStride of {} is 0, for which the chip's result is undefined; Belay keeps the last block",
              call.api);
}

void check_copy_strides(Core& core, const Call& call, const Strided& dst, const Strided& src) {
  constexpr uint64_t kMaxRepeatStride = 4095;
  core.within(call, "dstRepeatSize", dst.repeat_stride, kMaxRepeatStride);
  core.within(call, "srcRepeatSize", src.repeat_stride, kMaxRepeatStride);
}

bool is_scalar(const Strided& source) {
  return source.view.space == Space::kImmediate || source.block_stride == kFirstElement;
}

Operand lanewise_operand(const Core& core, const Strided& tensor, const Lanes& lanes, uint64_t per_repeat) {
  if (tensor.block_stride != kFirstElement) return strided(core, tensor, lanes, per_repeat);
  Operand element = spread(core, tensor.view, lanes, 0, 0);
  element.alignment_bytes = 1;
  return element;
}

VectorForm form_of(Opcode opcode, bool by_count, const View& dst, const Strided& src0, const Strided& src1,
                   uint8_t mode = 0) {
  return {opcode, by_count, is_scalar(src0) || is_scalar(src1), src0.view.type, dst.type, mode};
}

bool takes_scale(Opcode opcode, const View& dst, const View& src) {
  return opcode == Opcode::kCast && src.type == DataType::kInt32 && dst.type == DataType::kFloat16;
}

// Whether a left shift pushes out the sign too, which it otherwise keeps.
bool check_shift(Core& core, const Call& call, Opcode opcode, bool rounds, const View& by) {
  if (rounds && !core.has(arch::kShiftsRound))
    core.report(call, rule::kParamRange, Severity::kError, "roundEn of {} must be false on {}", call.api,
                core.soc().name);
  if (by.space != Space::kImmediate) return false;
  const long double distance = load_value(by.type, &by.address, 0);
  const uint32_t lane_bits = size_bits(by.type);
  if (distance > lane_bits && core.has(arch::kShiftsAnyDistance)) return opcode == Opcode::kShiftLeft;
  if (distance < 0 || distance > lane_bits) {
    core.report(call, rule::kParamRange, Severity::kError, "{} shifts by {}, outside 0 to {}", call.api,
                format_value(by.type, distance), lane_bits);
  }
  return false;
}

// Only the count form takes a tensor of distances.
void check_distances(Core& core, const Call& call, const View& by, uint64_t count) {
  const uint64_t lane_bytes = size_bytes(by.type);
  if (by.address + count * lane_bytes > core.soc().core().ub_bytes) return;  // the checker reports that
  const uint8_t* lanes = core.unified() + by.address;
  for (uint64_t lane = 0; lane < count; ++lane) {
    if (static_cast<int8_t>(lanes[(lane + 1) * lane_bytes - 1]) >= 0) continue;
    return core.report(call, rule::kValueOutOfRange, Severity::kWarning,
                       "element {} of the distances of {} is negative", lane, call.api);
  }
}

Strided as(DataType type, Strided tensor) {
  tensor.view.type = type;
  return tensor;
}

// Of Compare and Select. Only their count forms take bytes, which have more lanes than the mask has bits.
uint64_t lanes_in_256_bytes(DataType type) { return 8 * arch::kRepeatBytes / std::max<uint32_t>(8, size_bits(type)); }

// Most chips compare whole repeats, whatever the mask.
Lanes whole_repeats(Core& core, const Call& call, const Extent& extent, uint64_t per_repeat) {
  if (extent.form != Extent::Form::kCount) {
    return Lanes::rows(repeats_of(core, call, extent.repeats), per_repeat);
  }
  const Lanes counted = resolve(core, call, extent, per_repeat);
  const uint64_t count = counted.total_span();
  if (count % per_repeat != 0 && core.has(arch::kCompareTakesAnyCount)) {
    if (core.has(arch::kRegisters)) return counted;  // the vendor's own template library relies on it
    core.report(call, rule::kBeyondCann, Severity::kWarning,
                "count of {} is {}, and its page asks for a multiple of {} elements (256 bytes)", call.api, count,
                per_repeat);
    return counted;
  }
  if (count % per_repeat != 0) {
    core.report(call, rule::kParamRange, Severity::kError,
                "count of {} is {}, not a multiple of {} elements (256 bytes); the chip would compare only {}",
                call.api, count, per_repeat, round_down(count, per_repeat));
  }
  return Lanes::rows(count / per_repeat, per_repeat);
}

// Where a whole repeat would pass the end of a source, the bits that the mask leaves out are garbage that the author
// has not asked for. They are left unwritten, and reading their lanes is no fault.
Lanes compared_lanes(Core& core, const Call& call, const Extent& extent, const Strided& src0, const Strided& src1,
                     uint64_t per_repeat) {
  const auto overruns = [&](const Lanes& lanes) {
    const auto leaves = [&](const Strided& src) {
      return src.view.space == Space::kUnified && leaves_buffer(lanewise_operand(core, src, lanes, per_repeat));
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

}  // namespace

bool is_plain_lanewise(const Core& core, Opcode opcode, uint8_t mode, bool by_count, const Strided& dst,
                       const View& src0, const View& src1) {
  using enum isa::Sources;
  const isa::Sources sources = isa::row_of(opcode).sources;
  return sources != kShift && sources != kTwoThenScale && sources != kOwn && opcode != Opcode::kMove &&
         opcode != Opcode::kIndex && (src1.type == src0.type || src1.space == Space::kNone) &&
         !takes_scale(opcode, dst.view, src0) && !counts_words(core, opcode, by_count, dst.view.type) &&
         !inverts_floats(core, opcode, src0.type) && !has_nibbles(dst.view, src0) && !folds_blocks(opcode, dst) &&
         is_documented(core, form_of(opcode, by_count, dst.view, {src0}, {src1}, mode));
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
  const bool by_count = is_by_count(extent.form);
  const bool is_shift = isa::row_of(opcode).sources == isa::Sources::kShift;
  const auto again_as = [&](DataType type) {
    core.require_same_type(call, dst.view, src0.view);
    lanewise(call, opcode, mode, extent, as(type, dst), as(type, src0), as(type, src1));
  };
  if (counts_words(core, opcode, by_count, dst.view.type)) {
    warn_of_counted_words(core, call, dst.view.type);
    return again_as(DataType::kUint16);
  }
  if (inverts_floats(core, opcode, src0.view.type) ||
      (is_shift && check_shift(core, call, opcode, mode != 0, src1.view) &&
       (isa::kAllIntegers & isa::set_of(src0.view.type)) != 0 && !is_unsigned(src0.view.type)))
    return again_as(unsigned_like(src0.view.type));
  check_form(core, call, form_of(opcode, by_count, dst.view, src0, src1, mode));
  const uint64_t per_repeat = lanes_per_repeat(dst.view.type, src0.view.type);
  Lanes lanes =
      resolve(core, call, is_shift ? counted_without(core, arch::kShiftCountKeepsMask, extent) : extent, per_repeat);
  if (has_nibbles(dst.view, src0.view)) check_whole_bytes(core, call, lanes);
  if (opcode == Opcode::kMove && !by_count && extent.repeats > 1) check_copy_strides(core, call, dst, src0);
  if (opcode == Opcode::kMove && core.control.mask_counts) {
    // Copy alone takes the count to be that of each repeat.
    lanes = Lanes::rows(core.within(call, "repeatTime", extent.repeats, arch::kMaxRepeats), lanes.total_span());
    const Operand from = strided(core, src0, lanes, per_repeat);
    return issue_vector(core, call, Opcode::kPermute, {strided(core, dst, lanes, per_repeat)}, {from});
  }
  const auto operand = [&](const Strided& tensor) { return lanewise_operand(core, tensor, lanes, per_repeat); };
  const Operand out = operand(dst);
  if (folds_blocks(opcode, dst)) check_result_blocks(core, call, out);
  const auto issue = [&](std::initializer_list<Operand> inputs) {
    issue_vector(core, call, opcode, {out}, inputs, mode);
  };
  if (is_shift && src1.view.space == Space::kUnified) check_distances(core, call, src1.view, lanes.total_span());
  if (opcode == Opcode::kIndex) mode = static_cast<uint8_t>(per_repeat);
  if (takes_scale(opcode, dst.view, src0.view)) return issue({operand(src0), operand({dequant_scale(core, call)})});
  using enum isa::Sources;
  switch (isa::row_of(opcode).sources) {
    case kOne: return issue({operand(src0)});
    case kShift:
    case kTwo:
    case kTwoFolding: return issue({operand(src0), operand(src1)});
    case kTwoThenDst: return issue({operand(src0), operand(src1), out});
    case kDstBetween: return issue({operand(src0), out, operand(src1)});
    case kTwoThenScale:
      check_top_scratch(core, call);
      return issue({operand(src0), operand(src1), operand({dequant_scale(core, call)})});
    case kOwn: throw std::logic_error("this opcode has a function of its own");
  }
}

void combine_tensors(const Call& call, Opcode opcode, isa::Comparison comparison, const View& dst, const View& left,
                     const View& right) {
  Core& core = Core::current();
  const auto all_of = [](const View& tensor, DataType type) {
    return Extent{Extent::Form::kCount, 8 * uint64_t{tensor.bytes} / size_bits(type)};
  };
  if (opcode == Opcode::kCompare) {
    follow(core, call, Page::kCompareOperator);
    return compare(call, comparison, all_of(left, left.type), &dst, {left}, {right});
  }
  const DataType counted = counts_words(core, opcode, true, dst.type) ? DataType::kUint16 : dst.type;
  lanewise(call, opcode, 0, all_of(dst, counted), {dst}, {left}, {right});
}

void cast_scalar(const Call& call, isa::CastMode mode, const View& value, DataType to, void* result) {
  Core& core = Core::current();
  const Lanes one = Lanes::rows(1, 1);
  const Operand src = core.operand(value, one);
  const Operand dst =
      core.operand({.address = reinterpret_cast<uint64_t>(result), .space = Space::kScalar, .type = to}, one);
  if (value.type != DataType::kFloat32) unsupported(call, "a scalar cast starts from float");
  const auto* listed = std::ranges::find(isa::kScalarCasts, to, &isa::Conversion::to);
  if (listed == isa::kScalarCasts.end() || (listed->modes.taken[core.soc().arch()] & isa::set_of(mode)) == 0) {
    core.report(call, rule::kBeyondCann, Severity::kWarning, "CANN documents no scalar {} to {} with {}", call.api,
                name_of(to), isa::kCastModeNames[static_cast<size_t>(mode) % std::size(isa::kCastModeNames)]);
  }
  core.issue(instruction_for(call, Opcode::kCast, Pipe::kScalar, {&dst, 1}, {&src, 1}, static_cast<uint8_t>(mode)));
}

void compare(const Call& call, isa::Comparison comparison, const Extent& extent, const View* dst, const Strided& src0,
             const Strided& src1) {
  Core& core = Core::current();
  const DataType type = src0.view.type;
  const bool by_count = is_by_count(extent.form);
  const uint64_t per_repeat = by_count ? lanes_in_256_bytes(type) : lanes_per_repeat(type, type);
  core.require_same_type(call, src0.view, src1.view);
  if (core.skips_vector_work()) return;
  dst == nullptr ? follow(core, call, Page::kCompareIntoRegister, type)
                 : follow(core, call, Page::kCompareResult, dst->type);
  check_form(core, call, form_of(Opcode::kCompare, by_count, src0.view, src0, src1));
  const bool obeys_mask = dst == nullptr || (!by_count && core.has(arch::kCompareObeysMask));
  const Lanes lanes =
      obeys_mask ? resolve(core, call, extent, per_repeat) : compared_lanes(core, call, extent, src0, src1, per_repeat);
  const Operand bits =
      dst == nullptr ? bit_operand(core, compare_register(), lanes, 0) : bit_operand(core, *dst, lanes, per_repeat / 8);
  issue_vector(core, call, Opcode::kCompare, {bits},
               {lanewise_operand(core, src0, lanes, per_repeat), lanewise_operand(core, src1, lanes, per_repeat)},
               static_cast<uint8_t>(comparison));
}

void select(const Call& call, bool same_bits_each_repeat, const Extent& extent, const Strided& dst,
            const View* selector, const Strided& src0, const Strided* src1) {
  Core& core = Core::current();
  core.require_same_type(call, dst.view, src0.view);
  if (src1 != nullptr) core.require_same_type(call, dst.view, src1->view);
  const DataType type = dst.view.type;
  const bool by_count = is_by_count(extent.form);
  const uint64_t per_repeat = by_count ? lanes_in_256_bytes(type) : lanes_per_repeat(type, type);
  const Lanes lanes = resolve(core, call, extent, per_repeat);
  if (core.skips_vector_work()) return;
  if (selector != nullptr) follow(core, call, Page::kSelector, selector->type);
  check_form(core, call, {Opcode::kSelect, by_count, false, type, type});
  const bool takes_mask = selector != nullptr && src1 != nullptr;
  const auto scratch =
      takes_mask && !same_bits_each_repeat ? claim_top_scratch(core, call, Severity::kWarning) : std::nullopt;
  if (scratch) core.announce(*scratch);
  if (!takes_mask && core.soc().core().calls_ub_bytes != 0) require_reserved_ub(core, call);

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
  const auto operand = [&](const Strided& tensor) { return lanewise_operand(core, tensor, lanes, per_repeat); };
  issue_vector(core, call, Opcode::kSelect, {operand(dst)},
               {bit_operand(core, bits, lanes, same_bits_each_repeat ? 0 : per_repeat / 8), operand(src0),
                operand(src1 != nullptr ? *src1 : Strided{immediate(type, held)})});
  if (scratch) core.announce(*scratch);  // the result may lie there too
}

void move_compare_mask(const Call& call, const View& tensor, bool to_register) {
  Core& core = Core::current();
  follow(core, call, Page::kCompareMask);
  constexpr uint64_t kLeastResultBytes = 128;
  if (!to_register && tensor.address + kLeastResultBytes > uint64_t{tensor.buffer_begin} + tensor.buffer_bytes)
    warn_against_page(call, "needs a destination of at least 128 bytes");
  const Operand held = register_operand(isa::kCompareMaskRegister, isa::kCompareMaskBytes);
  Operand memory = core.operand(tensor, held.lanes, 8);
  memory.alignment_bytes = isa::kCompareMaskBytes;
  issue_vector(core, call, Opcode::kCopy, {to_register ? held : memory}, {to_register ? memory : held});
}

}  // namespace belay::kernel
