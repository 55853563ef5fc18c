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

inline bool leaves_buffer(const isa::Operand& operand) {
  const Range hull = hull_of(operand);
  return !hull.empty() && hull.within(extent_of(operand.buffer)) != hull;
}

// Calls visit(part, whether it is inside) for what lies before `limits`, in them, and after them.
template <typename Visitor>
void split_by(Range limits, Range whole, Visitor visit) {
  const std::pair<Range, bool> zones[] = {
      {{0, limits.begin}, false}, {limits, true}, {{limits.end, UINT64_MAX}, false}};
  for (const auto& zone : zones) {
    if (const Range part = whole.within(zone.first); !part.empty()) visit(part, zone.second);
  }
}

// An unbroken array of bytes.
inline isa::Operand operand_at(isa::Space space, Range bytes, const isa::Region& buffer) {
  return {.space = space, .address = bytes.begin, .lanes = isa::Lanes::rows(1, bytes.size()), .buffer = buffer};
}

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
  const bool blocks_touch = operand.blocks_touch();
  uint64_t repeat = packed.begin / bits / lanes.per_repeat;
  uint64_t lane = packed.begin / bits % lanes.per_repeat;
  for (uint64_t start = 0; (start = (repeat * lanes.per_repeat + lane) * bits) < packed.end;) {
    uint64_t end =
        blocks_touch ? lanes.per_repeat : std::min(lanes.per_repeat, (lane | (operand.block_lanes() - 1)) + 1);
    const bool is_active = lanes.is_active(lane);
    if (lanes.has_holes) end = std::min(end, lanes.next_change(lane));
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

struct Axis {
  uint64_t count;
  uint64_t stride_bytes;
};

// Calls visit(addresses) for copies of `first` along two axes, joined where they touch.
template <typename Visitor>
void for_each_copy(Range first, Axis inner, Axis outer, Visitor& visit) {
  if (first.empty() || inner.count == 0 || outer.count == 0) return;
  if (inner.stride_bytes > outer.stride_bytes) std::swap(inner, outer);
  for (Axis* axis : {&inner, &outer}) {
    if (axis->stride_bytes <= first.size()) first.end += (std::exchange(axis->count, 1) - 1) * axis->stride_bytes;
  }
  for (uint64_t i = 0; i < outer.count; ++i) {
    for (uint64_t j = 0; j < inner.count; ++j) {
      const uint64_t shift = i * outer.stride_bytes + j * inner.stride_bytes;
      visit(Range{first.begin + shift, first.end + shift});
    }
  }
}

// Calls visit(addresses) for the bytes that the operand touches, in any order, and in few calls if the strides allow.
template <typename Visitor>
void for_each_span(const isa::Operand& operand, Visitor visit) {
  const isa::Lanes& lanes = operand.lanes;
  if (lanes.empty()) return;
  if (lanes.has_holes || operand.lane_bits % 8 != 0) return for_each_stretch(operand, packed_bits_of(operand), visit);
  const uint64_t lane_bytes = operand.lane_bits / 8;
  const uint64_t block_bytes = operand.block_lanes() * lane_bytes;
  const auto cover = [&](uint64_t address, uint64_t repeats, uint64_t span) {
    const uint64_t blocks = operand.block_stride_bytes == block_bytes ? 0 : span >> operand.block_lanes_log2;
    const uint64_t rest = address + blocks * operand.block_stride_bytes;
    const Axis along{repeats, operand.repeat_stride_bytes};
    for_each_copy({address, address + block_bytes}, {blocks, operand.block_stride_bytes}, along, visit);
    for_each_copy({rest, rest + span * lane_bytes - blocks * block_bytes}, {1, 0}, along, visit);
  };
  const uint64_t whole = lanes.in_last == lanes.per_repeat ? lanes.repeats : lanes.repeats - 1;
  cover(operand.address, whole, lanes.per_repeat);
  cover(operand.address + whole * operand.repeat_stride_bytes, lanes.repeats - whole, lanes.in_last);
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
