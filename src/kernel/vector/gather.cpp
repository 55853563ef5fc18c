// Gathers and scatters: by offsets, and by the bits of a pattern.
#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "check/footprints.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

// Null if the operand is not all inside UB, which the checker will report.
const uint8_t* memory_of(const Core& core, const Operand& operand) {
  const uint64_t ub_bytes = core.soc().core().physical_ub_bytes();
  const bool inside = operand.space == Space::kUnified && operand.address <= ub_bytes &&
                      operand.reach_bytes() <= ub_bytes - operand.address;
  return inside ? core.unified() + operand.address : nullptr;
}

// An operand that must be read before its instruction can be described.
const uint8_t* peek(Core& core, const Operand& operand) {
  core.look_at(operand);
  return memory_of(core, operand);
}

// A gather or a scatter, of items that are elements or blocks.
struct IndexedMove {
  // Calls visit(address of the item on the packed side, its offset on the other), in the chip's order.
  void for_each_item(auto visit) const {
    if (offset_memory == nullptr) return;
    const uint64_t item_lanes = 8 * item_bytes / packed.lane_bits;
    for (uint64_t repeat = 0; repeat < offsets.lanes.repeats; ++repeat) {
      offsets.for_each_run(repeat, [&](uint64_t lane, uint64_t count, uint64_t offset_bits) {
        for (uint64_t i = 0; i < count; ++i) {
          uint32_t offset = 0;
          std::memcpy(&offset, offset_memory + offset_bits / 8 + i * sizeof(offset), sizeof(offset));
          visit(packed.address + packed.offset_bits(repeat, (lane + i) * item_lanes) / 8, offset);
        }
      });
    }
  }

  Operand offsets;
  const uint8_t* offset_memory;
  Operand packed;
  uint64_t item_bytes;
};

struct OffsetRange {
  uint32_t lowest = UINT32_MAX;
  uint32_t highest = 0;
  uint32_t misaligned = 0;  // one that is no multiple of an item
};

OffsetRange range_of(const IndexedMove& move) {
  OffsetRange range;
  move.for_each_item([&](uint64_t /*packed*/, uint32_t offset) {
    range.lowest = std::min(range.lowest, offset);
    range.highest = std::max(range.highest, offset);
    if ((offset & (move.item_bytes - 1)) != 0) range.misaligned = offset;
  });
  range.lowest = std::min(range.lowest, range.highest);
  return range;
}

void check_offsets(Core& core, const Call& call, const IndexedMove& move, const OffsetRange& range, const View& indexed,
                   uint64_t base_bytes) {
  if (range.misaligned != 0 || base_bytes % move.item_bytes != 0) {
    core.report(call, rule::kUbMisaligned, Severity::kError,
                "{} of {} is {}, which is not a multiple of {}; it counts bytes, and not elements",
                range.misaligned != 0 ? "an offset" : "the base address", call.api,
                range.misaligned != 0 ? range.misaligned : base_bytes, move.item_bytes);
  } else if (indexed.address % arch::kBlockBytes != 0 && indexed.address % move.item_bytes == 0) {
    core.report(call, rule::kUbMisaligned, Severity::kWarning,
                "the offsets of {} count from UB offset {}, and its page asks for a multiple of 32; give the rest as "
                "the base address",
                call.api, indexed.address);
  }
  constexpr uint64_t kNarrowIndices = 1 << 16;
  if (core.has(arch::kNarrowGatherIndices) && move.item_bytes <= 2 &&
      range.highest >= kNarrowIndices * move.item_bytes) {
    core.report(call, rule::kParamRange, Severity::kError, "an offset of {} is {}, and for {} on {} the limit is {}",
                call.api, range.highest, name_of(indexed.type), core.soc().name, kNarrowIndices * move.item_bytes - 1);
  }
}

// The chip moves a few items at a time. Shipped operators gather in place where no item is read after it has changed.
void check_in_place(Core& core, const Call& call, const IndexedMove& move, uint64_t base_address, bool scatters) {
  std::unordered_set<uint64_t> changed;
  std::unordered_set<uint64_t> read;
  std::vector<uint64_t> written;
  std::optional<uint64_t> clobbered;
  move.for_each_item([&](uint64_t to, uint32_t offset) {
    uint64_t from = base_address + offset;
    if (scatters) std::swap(from, to);
    if (!clobbered && changed.contains(from)) clobbered = from;
    if (from != to) changed.insert(to);
    read.insert(from);
    written.push_back(to);
  });
  if (!clobbered && std::ranges::none_of(written, [&](uint64_t address) { return read.contains(address); })) return;
  core.explain(
      call.where, rule::kVectorOverlap, clobbered ? Severity::kError : Severity::kWarning, [&](Finding& finding) {
        finding.message = clobbered
                              ? fmt::format("{} reads UB offset {} after it has overwritten it", call.api, *clobbered)
                              : fmt::format("{} works in place, which its page does not allow", call.api);
        finding.hint = "give the result a buffer of its own";
      });
}

void check_distinct_offsets(Core& core, const Call& call, const IndexedMove& move) {
  std::unordered_map<uint32_t, uint64_t> sources;
  move.for_each_item([&](uint64_t source, uint32_t offset) {
    const auto [first, is_new] = sources.try_emplace(offset, source);
    if (is_new) return;
    const bool differ = std::memcmp(core.unified() + first->second, core.unified() + source, move.item_bytes) != 0;
    core.report(call, rule::kParamRange, differ ? Severity::kError : Severity::kWarning,
                "{} stores {} values at offset {}; its offsets must all differ", call.api,
                differ ? "different" : "two equal", offset);
  });
}

// Calls visit(address) for each element of `source` that the pattern keeps. Null `bits` are a built-in pattern's.
void for_each_kept(const Operand& source, const Operand& pattern, const uint8_t* bits, auto visit) {
  for (uint64_t repeat = 0; repeat < source.lanes.repeats; ++repeat) {
    for (uint64_t lane = 0; lane < source.lanes.span(repeat); ++lane) {
      if (((bits == nullptr ? pattern.address : bits[pattern.offset_bits(repeat, lane) / 8]) >> lane % 8 & 1) != 0)
        visit(source.address + source.offset_bits(repeat, lane) / 8);
    }
  }
}

uint8_t built_in_pattern(Core& core, const Call& call, uint64_t number) {
  constexpr uint8_t kBuiltIn[] = {0, 0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
  const uint32_t last = arch::kLastGatherPattern[core.soc().arch()];
  if (number == 0 || number > last) {
    core.report(call, rule::kParamRange, Severity::kError, "src1Pattern of {} is {}, and {} has the patterns 1 to {}",
                call.api, number, core.soc().name, last);
  }
  if (core.soc().core().calls_ub_bytes != 0) require_reserved_ub(core, call);
  return kBuiltIn[number % std::size(kBuiltIn)];
}

}  // namespace

void move_indexed(const Call& call, Opcode opcode, const Extent& extent, const Strided& packed, const View& indexed,
                  const View& offsets, uint64_t base_bytes) {
  Core& core = Core::current();
  core.require_same_type(call, packed.view, indexed);
  const bool by_blocks = opcode == Opcode::kGatherBlocks;
  const bool scatters = opcode == Opcode::kScatter;
  const uint64_t per_repeat =
      by_blocks ? 8 * arch::kRepeatBytes / size_bits(indexed.type) : lanes_per_repeat(indexed.type, indexed.type);
  const Lanes lanes = by_blocks ? Lanes::rows(repeats_of(core, call, extent.repeats), per_repeat)
                                : resolve(core, call, extent, per_repeat);
  if (lanes.empty() || core.skips_vector_work()) return;
  check_form(core, call, {opcode, is_by_count(extent.form), false, indexed.type, indexed.type});
  Operand table = core.operand(offsets, by_blocks ? Lanes::rows(lanes.repeats, arch::kBlocksPerRepeat) : lanes);
  if (!by_blocks) table.repeat_stride_bytes = per_repeat * sizeof(uint32_t);

  const IndexedMove move{table, peek(core, table), strided(core, packed, lanes, per_repeat),
                         by_blocks ? arch::kBlockBytes : size_bytes(indexed.type)};
  const OffsetRange range = range_of(move);
  Operand span = core.operand(advanced(indexed, base_bytes + range.lowest, indexed.type),
                              Lanes::rows(1, range.highest - range.lowest + move.item_bytes), 8);
  span.alignment_bytes = static_cast<uint8_t>(move.item_bytes);
  if (core.chip.launch.checks != check::Level::kOff && memory_of(core, span) != nullptr &&
      memory_of(core, move.packed) != nullptr) {
    check_offsets(core, call, move, range, indexed, base_bytes);
    if (!leaves_buffer(span) && check::may_share_bytes(move.packed, span))
      check_in_place(core, call, move, indexed.address + base_bytes, scatters);
    if (scatters) check_distinct_offsets(core, call, move);
  }
  const Operand start = core.operand(immediate(DataType::kUint64, range.lowest), {});
  if (scatters) return issue_vector(core, call, opcode, {span}, {table, move.packed, start});
  issue_vector(core, call, opcode, {move.packed}, {table, span, start});
}

uint64_t gather_mask(const Call& call, const View& dst, const Strided& src, const Strided& pattern, bool counts,
                     uint64_t lanes, int64_t repeats) {
  Core& core = Core::current();
  core.require_same_type(call, dst, src.view);
  set_mask_counts(false);
  if (counts) from_one_to(core, call, "the mask", static_cast<int64_t>(lanes), UINT32_MAX);
  const bool counts_all = counts && core.has(arch::kGathersByTotalCount);
  const uint64_t per_repeat = counts && !counts_all ? lanes : 8 * arch::kRepeatBytes / size_bits(dst.type);
  const Lanes read = counts_all ? Lanes::count(lanes, per_repeat)
                                : Lanes::rows(core.within(call, "repeatTimes", repeats, UINT16_MAX), per_repeat);
  const Operand source = strided(core, src, read, per_repeat);
  Operand bits = bit_operand(core, pattern.view, read, pattern.repeat_stride * arch::kBlockBytes);
  if (bits.space == Space::kImmediate) {
    bits.address = built_in_pattern(core, call, bits.address);
  } else if (!is_unsigned(bits.type) || size_bits(bits.type) != size_bits(dst.type)) {
    core.report(call, rule::kBeyondCann, Severity::kWarning,
                "CANN documents {} of {} only with a src1Pattern of uint{}, and it is given {}", call.api,
                name_of(dst.type), size_bits(dst.type), name_of(bits.type));
  }

  const uint8_t* pattern_memory = peek(core, bits);
  uint64_t kept = 0;
  std::optional<uint64_t> clobbered;
  if ((peek(core, source) == nullptr && !read.empty()) ||
      (pattern_memory == nullptr && bits.space != Space::kImmediate)) {
    kept = 1;  // so that the checker sees the operands
  } else {
    for_each_kept(source, bits, pattern_memory, [&](uint64_t address) {
      if (address - dst.address < kept++ * source.lane_bits / 8 && !clobbered) clobbered = address;
    });
  }
  if (clobbered && !core.skips_vector_work()) {
    core.report(call, rule::kVectorOverlap, Severity::kError,
                "{} reads UB offset {} after it has overwritten it; start the result no later than the source",
                call.api, *clobbered);
  }
  issue_vector(core, call, Opcode::kGatherMask, {core.operand(dst, Lanes::rows(1, kept))}, {bits, source});
  return core.results.kept_count = kept;
}

uint64_t kept_count() { return Core::current().results.kept_count; }

}  // namespace belay::kernel
