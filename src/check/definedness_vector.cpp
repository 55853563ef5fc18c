// Which results of each vector instruction an undefined lane spoils.
#include <cstring>

#include "base/arithmetic.h"
#include "check/definedness.h"

namespace belay::check {
namespace {

using isa::Opcode;
using isa::Operand;
using isa::Space;
using isa::Spread;

// Every unit of `from` bits that the taint touches, as units of `to` bits.
Taint rescaled(Taint taint, uint64_t from, uint64_t to) {
  return {{taint.bits.begin / from * to, divide_up(taint.bits.end, from) * to}, taint.origin};
}

// Keeps the units for which `origin_of(unit, origin)` gives an origin.
template <typename OriginOf>
void filter(Taints& taints, uint64_t unit_bits, OriginOf origin_of) {
  Taints kept;
  for (const Taint& taint : taints) {
    for (uint64_t unit = taint.bits.begin / unit_bits; unit * unit_bits < taint.bits.end; ++unit) {
      if (const OriginId origin = origin_of(unit, taint.origin); origin != 0)
        append(kept, {{unit * unit_bits, (unit + 1) * unit_bits}, origin});
    }
  }
  taints.swap(kept);
}

// Calls visit(index among the packed lanes) for each active lane.
template <typename Visitor>
void for_each_lane(const Operand& operand, Visitor visit) {
  for (uint64_t repeat = 0; repeat < operand.lanes.repeats; ++repeat) {
    for (uint64_t lane = 0; lane < operand.lanes.span(repeat); ++lane) {
      if (operand.lanes.is_active(lane)) visit(repeat * operand.lanes.per_repeat + lane);
    }
  }
}

}  // namespace

void Definedness::compute() {
  const isa::Instruction& instruction = *instruction_;
  results_.clear();
  const auto require_keys = [&](std::span<const Operand> sources) {
    for (const Operand& src : sources) require_unspoilt(src, instruction.where, "such values decide where lanes go");
  };
  switch (isa::row_of(instruction.opcode).spread) {
    case Spread::kLane:
    case Spread::kConstant:
    case Spread::kBit:
    case Spread::kAnd:
    case Spread::kOr:
    case Spread::kDifference:
    case Spread::kProduct:
    case Spread::kChosen: return lanewise();
    case Spread::kGroup: return reduce();
    case Spread::kPermuted: return permute();
    case Spread::kGathered: require_keys(instruction.inputs.first(1)); return gather();
    case Spread::kScattered: require_keys(instruction.inputs.first(1)); return scatter();
    case Spread::kKept: require_keys(instruction.inputs.first(1)); return gather_mask();
    case Spread::kRow: return by_rows(instruction.inputs);
    // Padding scores sort to the end and take their indices along, so only scores count.
    case Spread::kSorted: require_keys(instruction.inputs.subspan(1)); return by_rows(instruction.inputs.first(1));
    // A merge that stops early may never reach the end of a list.
    case Spread::kMerged:
      if (instruction.mode != 0) require_keys(instruction.inputs);
      return by_rows(instruction.inputs.first(instruction.mode != 0 ? 0 : instruction.inputs.size()));
    case Spread::kBytes: throw std::logic_error("moves of bytes are followed in definedness.cpp");
    case Spread::kBlock:
      collect(instruction.inputs[0], found_);
      for (Taint& taint : found_) taint = rescaled(taint, instruction.inputs[0].lane_bits, 8 * arch::kBlockBytes);
      return write(instruction.outputs[0], found_);
    case Spread::kAll:
      for (const Operand& dst : instruction.outputs)
        spoil(dst, {packed_bits_of(dst), origin_here(Origin::Kind::kScratch, dst, hull_of(dst))});
  }
}

Range Definedness::bits_of_lane(const Operand& operand, uint64_t lane) const {
  const uint64_t first =
      first_bit(operand) + operand.offset_bits(lane / operand.lanes.per_repeat, lane % operand.lanes.per_repeat);
  return {first, first + operand.lane_bits};
}

uint64_t Definedness::value_of(const Operand& operand, uint64_t lane) const {
  uint64_t value = operand.address;
  if (operand.space != Space::kImmediate) {
    const uint64_t offset_bits = bits_of_lane(operand, lane).begin - first_bit(operand);
    const uint8_t* memory = operand.space == Space::kRegister ? values_.registers : values_.unified;
    std::memcpy(&value, memory + operand.address + offset_bits / 8, divide_up(operand.lane_bits, 8));
    value >>= offset_bits % 8;
  }
  return value & ~uint64_t{0} >> (64 - operand.lane_bits);
}

bool Definedness::may_be_undefined(const Operand& src, Range bits) const {
  if (bits_.any(bits)) return true;
  const Range buffer = extent_of(src.buffer);
  return context_.overrun_of(src, false) != nullptr && bits.within({8 * buffer.begin, 8 * buffer.end}) != bits;
}

// The origin of the first undefined one among some bits of `src` in memory; 0 if there is none.
OriginId Definedness::origin_in(const Operand& src, Range bits) {
  if (!may_be_undefined(src, bits)) return 0;
  const Operand part{.space = src.space,
                     .address = bits.begin / 8,
                     .lanes = isa::Lanes::rows(1, divide_up(bits.size(), 8)),
                     .buffer = src.buffer};
  collect(part, found_);
  return found_[0].origin;
}

void Definedness::lanewise() {
  const Spread spread = isa::row_of(instruction_->opcode).spread;
  const bool by_bits = spread == Spread::kBit || spread == Spread::kAnd || spread == Spread::kOr;
  const uint64_t common_bits = instruction_->outputs[0].lane_bits;
  for (const Operand& src : instruction_->inputs) {
    collect(src, found_);
    if (!found_.empty()) drop_unused(src, found_);
    for (const Taint& taint : found_) append(results_, by_bits ? taint : rescaled(taint, src.lane_bits, common_bits));
  }
  uint64_t lane_bits = common_bits;
  for (const Operand& dst : instruction_->outputs) {
    if (dst.lane_bits != lane_bits) {
      for (Taint& taint : results_) taint = rescaled(taint, lane_bits, dst.lane_bits);
      lane_bits = dst.lane_bits;
    }
    write(dst, results_, spread == Spread::kConstant);
  }
}

// Masking is how kernels get rid of garbage: by Select, by And and Or, or by a factor of zero.
void Definedness::drop_unused(const Operand& src, Taints& taints) {
  const Spread spread = isa::row_of(instruction_->opcode).spread;
  const auto inputs = instruction_->inputs;
  const auto position = static_cast<size_t>(&src - inputs.data());
  if (spread == Spread::kChosen && position != 0) {
    return filter(taints, src.lane_bits, [&](uint64_t lane, OriginId origin) {
      return (value_of(inputs[0], lane) != 0) == (position == 1) ? origin : 0;
    });
  }
  if (inputs.size() != 2 || spread == Spread::kLane) return;
  const Operand& other = inputs[1 - position];
  const bool is_immediate = other.space == Space::kImmediate;
  if (spread == Spread::kAnd || spread == Spread::kOr) {
    return filter(taints, 1, [&](uint64_t bit, OriginId origin) {
      const uint64_t lane = bit / src.lane_bits;
      if ((value_of(other, lane) >> bit % src.lane_bits & 1) != (spread == Spread::kOr ? 1 : 0)) return origin;
      const uint64_t at = bits_of_lane(other, lane).begin + bit % src.lane_bits;
      return is_immediate || !may_be_undefined(other, {at, at + 1}) ? OriginId{0} : origin;
    });
  }
  // Zero times a stale NaN is no zero, so floating types keep a doubt.
  const auto cancelled = [&](OriginId origin) {
    return is_floating(src.type) ? origins.doubtful(origin) : OriginId{0};
  };
  if (spread == Spread::kDifference && !is_immediate && other.address == src.address &&
      other.block_stride_bytes == src.block_stride_bytes && other.repeat_stride_bytes == src.repeat_stride_bytes) {
    return filter(taints, src.lane_bits, [&](uint64_t, OriginId origin) { return cancelled(origin); });
  }
  const uint64_t sign_bit = is_floating(other.type) ? uint64_t{1} << (other.lane_bits - 1) : 0;
  const auto is_zero = [&](uint64_t lane) { return (value_of(other, lane) & ~sign_bit) == 0; };
  if (spread != Spread::kProduct || (is_immediate && !is_zero(0))) return;
  filter(taints, src.lane_bits, [&](uint64_t lane, OriginId origin) {
    if (!is_zero(lane) || (!is_immediate && may_be_undefined(other, bits_of_lane(other, lane)))) return origin;
    return origins[origin].kind == Origin::Kind::kFirstElement ? OriginId{0} : cancelled(origin);
  });
}

void Definedness::reduce() {
  const Opcode opcode = instruction_->opcode;
  const Operand& src = instruction_->inputs[0];
  const Operand& dst = instruction_->outputs[0];
  collect(src, found_);
  if (instruction_->reduction != isa::Reduction::kSum)
    std::erase_if(found_,
                  [&](const Taint& taint) { return origins[taint.origin].kind == Origin::Kind::kFirstElement; });

  const uint64_t src_repeat_bits = packed_bits_of(src, 0).size();
  const uint64_t dst_repeat_bits = packed_bits_of(dst, 0).size();
  const uint64_t group_bits = (opcode == Opcode::kReducePairs ? 2 : src.block_lanes()) * src.lane_bits;
  for (const Taint& taint : found_) {
    if (opcode == Opcode::kReduceAll) {
      if (results_.empty() || results_.back().origin != taint.origin)
        results_.push_back({packed_bits_of(dst), taint.origin});
    } else if (opcode == Opcode::kReduceRepeats) {
      append(results_, rescaled(taint, src_repeat_bits, dst_repeat_bits));
    } else {
      for (uint64_t repeat = taint.bits.begin / src_repeat_bits; repeat * src_repeat_bits < taint.bits.end; ++repeat) {
        const uint64_t start = repeat * src_repeat_bits;
        const Range part = taint.bits.within({start, start + src_repeat_bits});
        const Range groups = rescaled({{part.begin - start, part.end - start}}, group_bits, dst.lane_bits).bits;
        append(results_,
               {{repeat * dst_repeat_bits + groups.begin, repeat * dst_repeat_bits + groups.end}, taint.origin});
      }
    }
  }
  // The registers and the work buffer first, since the result may lie in the latter.
  for (const Operand& other : instruction_->outputs.subspan(1)) define(other);
  if (!found_.empty()) {
    const Taint gravest = std::ranges::max(found_, {}, [&](const Taint& taint) { return gravity_of(taint); });
    spoil(instruction_->outputs[1], {packed_bits_of(instruction_->outputs[1]), gravest.origin});
  }
  write(dst, results_);
}

void Definedness::permute() {
  const uint64_t ways = instruction_->inputs.size();
  const uint64_t lane_bits = instruction_->inputs[0].lane_bits;
  for (uint64_t way = 0; way < ways; ++way) {
    collect(instruction_->inputs[way], found_);
    if (ways == 1) results_.swap(found_);
    for (const Taint& taint : found_) {
      for (uint64_t lane = taint.bits.begin / lane_bits; lane * lane_bits < taint.bits.end; ++lane) {
        const uint64_t first = (lane * ways + way) * lane_bits;
        results_.push_back({{first, first + lane_bits}, taint.origin});
      }
    }
  }
  uint64_t start = 0;
  for (const Operand& dst : instruction_->outputs) {
    const Range own{start, start + packed_bits_of(dst).size()};
    found_.clear();
    for (const Taint& taint : results_) {
      const Range part = taint.bits.within(own);
      if (!part.empty()) append(found_, {{part.begin - start, part.end - start}, taint.origin});
    }
    write(dst, found_);
    start = own.end;
  }
}

void Definedness::gather() {
  const Operand& dst = instruction_->outputs[0];
  const Operand& offsets = instruction_->inputs[0];
  const Operand& span = instruction_->inputs[1];
  const uint64_t item_bits = instruction_->opcode == Opcode::kGatherBlocks ? 8 * arch::kBlockBytes : dst.lane_bits;
  collect(offsets, found_);
  for (const Taint& taint : found_) append(results_, rescaled(taint, offsets.lane_bits, item_bits));
  const uint64_t base = first_bit(span);
  if (may_be_undefined(span, {base, base + 8 * span.reach_bytes()})) {
    for_each_lane(offsets, [&](uint64_t lane) {
      const uint64_t first = base + 8 * (value_of(offsets, lane) - instruction_->inputs[2].address);
      for (uint64_t done = 0; done < item_bits; done += dst.lane_bits) {
        if (const OriginId origin = origin_in(span, {first + done, first + done + dst.lane_bits}); origin != 0)
          append(results_, {{lane * item_bits + done, lane * item_bits + done + dst.lane_bits}, origin});
      }
    });
  }
  write(dst, results_);
}

void Definedness::scatter() {
  const Operand& offsets = instruction_->inputs[0];
  const Operand& src = instruction_->inputs[1];
  for_each_lane(offsets, [&](uint64_t lane) {
    const uint64_t first =
        first_bit(instruction_->outputs[0]) + 8 * (value_of(offsets, lane) - instruction_->inputs[2].address);
    results_.push_back({{first, first + src.lane_bits}, origin_in(src, bits_of_lane(src, lane))});
  });
  for (const Taint& item : results_) item.origin == 0 ? bits_.define(item.bits) : bits_.spoil(item.bits, item.origin);
}

void Definedness::gather_mask() {
  const Operand& pattern = instruction_->inputs[0];
  const Operand& src = instruction_->inputs[1];
  collect(src, found_);
  uint64_t lane = 0;
  uint64_t kept = 0;
  const auto count_up_to = [&](uint64_t end) {
    for (; lane < end; ++lane) {
      kept += pattern.space == Space::kImmediate ? pattern.address >> lane % src.lanes.per_repeat % 8 & 1
                                                 : value_of(pattern, lane);
    }
    return kept * src.lane_bits;
  };
  for (const Taint& taint : found_) {
    const uint64_t first = count_up_to(taint.bits.begin / src.lane_bits);
    append(results_, {{first, count_up_to(divide_up(taint.bits.end, src.lane_bits))}, taint.origin});
  }
  // An undefined bit of the pattern moves every lane that is kept after it.
  collect(pattern, found_);
  for (const Taint& taint : found_) {
    if (gravity_of(taint) == 0) continue;
    lane = kept = 0;
    results_.push_back({{count_up_to(taint.bits.begin), packed_bits_of(instruction_->outputs[0]).end}, taint.origin});
    break;
  }
  write(instruction_->outputs[0], results_);
}

void Definedness::by_rows(std::span<const Operand> sources) {
  for (const Operand& src : sources) {
    collect(src, found_);
    for (Taint taint : found_) {
      // The function may be a maximum, which such padding does not harm.
      if (origins[taint.origin].kind == Origin::Kind::kFirstElement) taint.origin = origins.doubtful(taint.origin);
      append(results_, rescaled(taint, packed_bits_of(src, 0).size(), 1));
    }
  }
  for (const Operand& dst : instruction_->outputs) {
    found_.clear();
    for (const Taint& rows : results_) found_.push_back(rescaled(rows, 1, packed_bits_of(dst, 0).size()));
    write(dst, found_);
  }
}

}  // namespace belay::check
