#include "check/overlap.h"

#include <vector>

namespace belay::check {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;

Operand one_repeat(Operand operand, uint64_t repeat) {
  operand.address += repeat * operand.repeat_stride_bytes;
  operand.lanes.per_repeat = operand.lanes.in_last = operand.lanes.span(repeat);
  operand.lanes.repeats = 1;
  return operand;
}

// Whether each lane of the first repeat lies at the same place in both.
bool starts_in_place(const Operand& dst, const Operand& src) {
  return dst.address == src.address && dst.lane_bits == src.lane_bits &&
         (dst.block_stride_bytes == src.block_stride_bytes || dst.lanes.per_repeat <= dst.block_lanes());
}

bool is_in_place(const Operand& dst, const Operand& src) {
  return starts_in_place(dst, src) &&
         (dst.lanes.repeats == 1 || (dst.repeat_stride_bytes == src.repeat_stride_bytes &&
                                     dst.repeat_stride_bytes >= one_repeat(dst, 0).reach_bytes()));
}

// The documented way to fold many repeats into one.
bool may_accumulate(const Instruction& instruction, const Operand& src) {
  return isa::row_of(instruction.opcode).sources == isa::Sources::kTwoFolding && &src == &instruction.inputs[1] &&
         (src.type == DataType::kFloat16 || src.type == DataType::kFloat32 || src.type == DataType::kInt32) &&
         (src.repeat_stride_bytes == 0 || instruction.outputs[0].repeat_stride_bytes == 0);
}

// A narrowing that starts where its source starts, or a widening that ends where its source ends, reads every lane
// before writing over it. The pages allow neither, and production code relies on both.
bool stays_behind_source(const Operand& dst, const Operand& src) {
  if (dst.lane_bits == src.lane_bits) return false;
  return dst.lane_bits < src.lane_bits ? dst.address <= src.address : hull_of(dst).end <= hull_of(src).end;
}

struct Clobbering {
  uint64_t reading_repeat;
  Range bytes;
};

std::optional<Clobbering> find_clobbering(const Operand& dst, const Operand& src) {
  const Range common = hull_of(dst).within(hull_of(src));
  std::vector<uint8_t> is_written(common.size());
  std::optional<Clobbering> found;
  for (uint64_t repeat = 1; repeat < src.lanes.repeats && !found; ++repeat) {
    for_each_stretch(dst, packed_bits_of(dst, repeat - 1), [&](Range stretch) {
      stretch = stretch.within(common);
      if (!stretch.empty()) std::fill_n(&is_written[stretch.begin - common.begin], stretch.size(), 1);
    });
    for_each_stretch(src, packed_bits_of(src, repeat), [&](Range stretch) {
      stretch = stretch.within(common);
      if (found || stretch.empty()) return;
      const std::span<const uint8_t> read(&is_written[stretch.begin - common.begin], stretch.size());
      const auto first = std::ranges::find(read, 1);
      if (first == read.end()) return;
      found = {
          repeat,
          {stretch.begin + (first - read.begin()), stretch.begin + (std::find(first, read.end(), 0) - read.begin())}};
    });
  }
  return found;
}

class OverlapRule {
 public:
  OverlapRule(Context& context, const Instruction& instruction)
      : context_(context), instruction_(instruction), dst_(instruction.outputs[0]) {}

  void between_repeats(const Operand& src) {
    const auto found = find_clobbering(dst_, src);
    if (!found) return;
    report(src, false, found->bytes,
           fmt::format("repeat {} of {} reads what an earlier repeat has overwritten", found->reading_repeat,
                       instruction_.api));
  }

  void within_repeats(const Operand& src) {
    for (uint64_t repeat = 0; repeat < dst_.lanes.repeats; ++repeat) {
      const Operand written = one_repeat(dst_, repeat);
      const Operand read = one_repeat(src, repeat);
      const auto shared = starts_in_place(written, read) ? std::nullopt : shared_bytes(written, read);
      if (!shared) continue;
      const bool is_tolerated = stays_behind_source(written, read);
      if (is_tolerated && context_.level != Level::kStrict) continue;
      return report(src, is_tolerated, *shared,
                    fmt::format("in repeat {} of {}, the destination and a source overlap without coinciding", repeat,
                                instruction_.api));
    }
  }

  void anywhere(const Operand& src) {
    if (const auto shared = shared_bytes(dst_, src))
      report(src, false, *shared, fmt::format("the destination of {} overlaps a source", instruction_.api));
  }

  BreachPtr breach;

 private:
  void report(const Operand& src, bool is_tolerated, Range bytes, const std::string& what) {
    const auto describe = [&](Finding& finding) {
      const LocalBuffer buffer = context_.buffers.of(dst_);
      finding.message = fmt::format("{}: {}", what, buffer.name(bytes));
      buffer.add_note(finding);
      finding.hint = dst_.lane_bits > src.lane_bits
                         ? "the result is wider than the source, so give it a buffer of its own"
                         : "give the result a buffer of its own, or exactly the source's address and strides";
    };
    if (is_tolerated)
      return context_.reporter.explain(instruction_.where, rule::kVectorOverlap, Severity::kWarning, describe);
    breach = context_.reporter.breach(instruction_.where, rule::kVectorOverlap, context_.breach_severity, describe);
  }

  Context& context_;
  const Instruction& instruction_;
  const Operand& dst_;
};

}  // namespace

BreachPtr check_overlap(Context& context, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const isa::Family family = isa::row_of(opcode).family;
  if (family == isa::Family::kCopy || instruction.outputs[0].space != isa::Space::kUnified) return nullptr;
  const Operand& dst = instruction.outputs[0];
  OverlapRule rule(context, instruction);
  for (const Operand& src : instruction.inputs) {
    if (src.space != isa::Space::kUnified) continue;
    // Operands in two buffers meet only by an overrun, which has its own finding. It may still clobber live lanes.
    const bool is_by_overrun = !context.overruns.empty() && !extent_of(dst.buffer).meets(extent_of(src.buffer));
    if (is_by_overrun && !leaves_buffer(dst)) continue;
    if (family == isa::Family::kLanewise) {
      if (is_in_place(dst, src) || !may_share_bytes(dst, src)) continue;
      if (!may_accumulate(instruction, src)) rule.between_repeats(src);
      if (!is_by_overrun) rule.within_repeats(src);
    } else if ((family == isa::Family::kReduction && opcode != Opcode::kReduceAll) || opcode == Opcode::kSort32) {
      if (may_share_bytes(dst, src)) rule.between_repeats(src);
    } else if (opcode == Opcode::kBroadcastBlocks && may_share_bytes(dst, src)) {
      Operand by_repeats = src;
      by_repeats.lanes = isa::Lanes::rows(dst.lanes.repeats, arch::kBlocksPerRepeat);
      by_repeats.repeat_stride_bytes = size_bytes(src.type, arch::kBlocksPerRepeat);
      rule.between_repeats(by_repeats);
    } else if (opcode == Opcode::kMergeSort) {
      rule.anywhere(src);
    }
  }
  return rule.breach;
}

}  // namespace belay::check
