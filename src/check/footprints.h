// Which bytes an operand touches, and which two operands share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "isa/footprint.h"

namespace belay::check {

struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool empty() const { return begin >= end; }
  uint64_t size() const { return end - begin; }
  bool meets(const Range& other) const { return begin < other.end && other.begin < end; }
  Range within(const Range& other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  bool operator==(const Range&) const = default;
};

inline Range extent_of(const isa::Region& buffer) { return {buffer.begin, buffer.begin + buffer.bytes}; }

// From the first byte to the last, gaps included.
inline Range hull_of(const isa::Operand& operand) { return {operand.address, operand.address + operand.reach_bytes()}; }

// An operand's *packed bits* are its lanes in order, with no gap between blocks or repeats.
inline Range packed_bits_of(const isa::Operand& operand) { return {0, operand.lanes.total_span() * operand.lane_bits}; }

// Calls visit(some packed bits, their offset in bits from the operand's address) for the active ones among `packed`,
// in pieces that are unbroken in memory.
template <typename Visitor>
void for_each_piece(const isa::Operand& operand, Range packed, Visitor visit) {
  packed = packed.within(packed_bits_of(operand));
  if (packed.empty()) return;
  if (operand.is_dense()) return visit(packed, packed.begin);
  const isa::Lanes& lanes = operand.lanes;
  const uint64_t bits = operand.lane_bits;
  const bool blocks_touch = 8 * operand.block_stride_bytes == operand.block_lanes() * bits;
  uint64_t repeat = packed.begin / bits / lanes.per_repeat;
  uint64_t lane = packed.begin / bits % lanes.per_repeat;
  for (uint64_t start = 0; (start = (repeat * lanes.per_repeat + lane) * bits) < packed.end;) {
    uint64_t end =
        blocks_touch ? lanes.per_repeat : std::min(lanes.per_repeat, (lane | (operand.block_lanes() - 1)) + 1);
    const bool is_active = lanes.is_active(lane);
    if (lanes.has_holes) {
      const uint64_t limit = std::exchange(end, lane + 1);
      while (end < limit && lanes.is_active(end) == is_active) ++end;
    }
    const Range piece = Range{start, start + (end - lane) * bits}.within(packed);
    if (is_active) visit(piece, operand.offset_bits(repeat, lane) + (piece.begin - start));
    lane = end == lanes.per_repeat ? 0 : end;
    if (lane == 0) ++repeat;
  }
}

// Calls visit(addresses) for each unbroken stretch of bytes that `packed` touches.
template <typename Visitor>
void for_each_stretch(const isa::Operand& operand, Range packed, Visitor visit) {
  for_each_piece(operand, packed, [&](Range piece, uint64_t offset_bits) {
    visit(Range{operand.address + offset_bits / 8, operand.address + (offset_bits + piece.size() + 7) / 8});
  });
}

inline Range packed_bits_of(const isa::Operand& operand, uint64_t repeat) {
  const uint64_t repeat_bits = operand.lanes.per_repeat * operand.lane_bits;
  return {repeat * repeat_bits, (repeat + 1) * repeat_bits};
}

// False if the strides alone show that the two interleave without touching.
bool may_share_bytes(const isa::Operand& a, const isa::Operand& b);

// One stretch of bytes that both touch.
std::optional<Range> shared_bytes(const isa::Operand& a, const isa::Operand& b);

}  // namespace belay::check
