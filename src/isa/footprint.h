// Where an operand's lanes lie. Masks, repeats and strides are written here and nowhere else.
//
// Lane l of repeat r starts at  address + r * repeat_stride + (l / lanes per block) * block_stride,  plus the lanes
// before it in its block. A copy is the same with one lane to a byte and one repeat to a row.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/arithmetic.h"
#include "base/data_type.h"
#include "belay/abi/opcode.h"

namespace belay::isa {

// Which lanes are active.
struct Lanes {
  uint64_t repeats = 0;
  uint64_t per_repeat = 0;  // one past the highest active lane of each repeat but the last
  uint64_t in_last = 0;
  bool has_holes = false;  // only then do `bits` apply
  std::array<uint64_t, 2> bits{};

  static Lanes rows(uint64_t repeats, uint64_t per_repeat) { return {repeats, per_repeat, per_repeat}; }
  static Lanes count(uint64_t total, uint64_t per_repeat) {
    const uint64_t earlier = total <= per_repeat ? 0 : (total - 1) / per_repeat;
    return {earlier + 1, std::min(total, per_repeat), total - earlier * per_repeat};
  }
  static Lanes masked(uint64_t repeats, uint64_t low, uint64_t high) {
    const uint64_t span = high != 0 ? 64 + std::bit_width(high) : std::bit_width(low);
    const bool is_prefix = high != 0 ? low == UINT64_MAX && (high & (high + 1)) == 0 : (low & (low + 1)) == 0;
    return {repeats, span, span, !is_prefix, {low, high}};
  }

  bool operator==(const Lanes& other) const {
    return repeats == other.repeats && per_repeat == other.per_repeat && in_last == other.in_last &&
           bits[0] == other.bits[0] && bits[1] == other.bits[1];
  }

  bool empty() const { return repeats == 0 || in_last == 0; }
  uint64_t span(uint64_t repeat) const { return repeat + 1 == repeats ? in_last : per_repeat; }
  uint64_t total_span() const { return empty() ? 0 : (repeats - 1) * per_repeat + in_last; }
  bool is_active(uint64_t lane) const { return !has_holes || (bits[lane / 64] >> lane % 64 & 1) != 0; }

  // With holes: the next lane that is active if this one is not, or the other way round; else 128.
  uint64_t next_change(uint64_t lane) const {
    const uint64_t flip = is_active(lane) ? UINT64_MAX : 0;
    if (const uint64_t later = (bits[lane / 64] ^ flip) >> lane % 64; later != 0) return lane + std::countr_zero(later);
    return lane < 64 ? 64 + std::countr_zero(bits[1] ^ flip) : 128;
  }
};

// kAllocation is memory that a program allocated itself: nothing says whether its kernel may read or write it.
// kHost is a program's host memory, which no kernel can reach.
enum class Role : uint8_t { kLocal, kInput, kOutput, kWorkspace, kTiling, kConstant, kAllocation, kHost };

// The buffer that an operand's tensor came from.
struct Region {
  uint64_t begin = 0;
  uint64_t bytes = 0;
  const char* name = nullptr;  // of a global buffer; null if the address lies near none
  Role role = Role::kLocal;
};

struct Operand {
  static constexpr uint8_t kOneBlock = 48;

  Space space = Space::kNone;
  DataType type = DataType::kOther;
  uint8_t lane_bits = 8;  // the type's size, except 1 for a compare mask and 8 for a copy
  uint8_t block_lanes_log2 = kOneBlock;
  uint16_t alignment_bytes = 1;  // what the chip asks of `address`
  uint64_t address = 0;
  uint64_t block_stride_bytes = 0;
  uint64_t repeat_stride_bytes = 0;
  Lanes lanes;
  Region buffer;
  uint8_t caching = 0;  // of Caching

  uint64_t block_lanes() const { return uint64_t{1} << block_lanes_log2; }

  uint64_t offset_bits(uint64_t repeat, uint64_t lane) const {
    return 8 * (repeat * repeat_stride_bytes + (lane >> block_lanes_log2) * block_stride_bytes) +
           (lane & (block_lanes() - 1)) * lane_bits;
  }

  // Whether a repeat's blocks follow each other with no gap.
  bool blocks_touch() const {
    return lanes.per_repeat <= block_lanes() || 8 * block_stride_bytes == block_lanes() * lane_bits;
  }

  // From `address` to the end of the furthest active lane.
  uint64_t reach_bytes() const {
    if (lanes.empty() || lanes.in_last != lanes.per_repeat || !blocks_touch()) return reach_of_any();
    return (lanes.repeats - 1) * repeat_stride_bytes + divide_up(lanes.per_repeat * lane_bits, 8);
  }

  // Whether the active lanes are one unbroken array of whole bytes.
  bool is_dense() const {
    const bool repeats_touch = lanes.repeats <= 1 || 8 * repeat_stride_bytes == lanes.per_repeat * lane_bits;
    return !lanes.has_holes && blocks_touch() && repeats_touch && lanes.total_span() * lane_bits % 8 == 0;
  }

  // Calls visit(first lane, lanes, offset in bits) for each stretch of active lanes that is unbroken in memory.
  template <typename Visitor>
  void for_each_run(uint64_t repeat, Visitor visit) const {
    const uint64_t span = lanes.span(repeat);
    const bool is_one_block = blocks_touch();
    for (uint64_t lane = 0, end = 0; lane < span; lane = end) {
      end = is_one_block ? span : std::min(span, (lane | (block_lanes() - 1)) + 1);
      if (lanes.has_holes) end = std::min(end, lanes.next_change(lane));
      if (lanes.is_active(lane)) visit(lane, end - lane, offset_bits(repeat, lane));
    }
  }

 private:
  uint64_t reach_of_any() const;
};

}  // namespace belay::isa
