#include "check/cube_bits.h"

namespace belay::check {
namespace {

// Calls visit(packed bits, bits of the memory) as for_each_piece does.
template <typename Visitor>
void for_each_placed_piece(const isa::Operand& operand, Range packed, Visitor visit) {
  for_each_piece(operand, packed, [&](Range piece, uint64_t offset_bits) {
    const uint64_t first = 8 * operand.address + offset_bits;
    visit(piece, Range{first, first + piece.size()});
  });
}

// Calls visit(bits of the memory) for all of the operand, in any order and in few pieces. In a matrix of fractals it is
// often the same block of all the repeats that is unbroken, and not each repeat.
template <typename Visitor>
void for_each_unbroken_part(const isa::Operand& operand, Visitor visit) {
  const isa::Lanes& lanes = operand.lanes;
  const uint64_t block_bits = operand.block_lanes() * operand.lane_bits;
  if (8 * operand.repeat_stride_bytes != block_bits || lanes.per_repeat % operand.block_lanes() != 0 ||
      lanes.in_last != lanes.per_repeat || lanes.has_holes) {
    return for_each_placed_piece(operand, packed_bits_of(operand), [&](Range /*piece*/, Range bits) { visit(bits); });
  }
  for (uint64_t lane = 0; lane < lanes.per_repeat; lane += operand.block_lanes()) {
    const uint64_t first = 8 * operand.address + operand.offset_bits(0, lane);
    visit(Range{first, first + lanes.repeats * block_bits});
  }
}

}  // namespace

CubeBits::Memory& CubeBits::memory(isa::Space space) {
  std::optional<Memory>& memory = memories_[space];
  if (!memory) memory.emplace(Memory{UndefinedBits(isa::capacity_bytes(space, sizes_)), {}});
  return *memory;
}

void CubeBits::collect(const isa::Operand& src, Taints& taints) {
  const UndefinedBits& undefined = memory(src.space).bits;
  bool has_any = false;
  for_each_unbroken_part(src, [&](Range bits) { has_any = has_any || undefined.any(bits); });
  if (!has_any) return;
  for_each_placed_piece(src, packed_bits_of(src),
                        [&](Range piece, Range bits) { undefined.collect(bits, piece.begin - bits.begin, taints); });
}

void CubeBits::define(const isa::Operand& dst, bool is_constant) {
  Memory& written = memory(dst.space);
  std::erase_if(written.unfilled, [&](Range buffer) {
    const bool is_refilled = buffer.meets({dst.address, dst.address + 1});
    if (is_refilled) written.bits.age({8 * buffer.begin, 8 * buffer.end});
    return is_refilled;
  });
  for_each_unbroken_part(dst, [&](Range bits) { written.bits.define(bits, is_constant); });
}

void CubeBits::spoil(const isa::Operand& dst, Taint taint) {
  UndefinedBits& undefined = memory(dst.space).bits;
  for_each_placed_piece(dst, taint.bits, [&](Range /*piece*/, Range bits) { undefined.spoil(bits, taint.origin); });
}

void CubeBits::note_allocated(isa::Space space, Range bytes) {
  // Kernels keep sums in L0C from one AllocTensor to the next.
  if (space == isa::Space::kL0C) return;
  std::vector<Range>& unfilled = memory(space).unfilled;
  std::erase_if(unfilled, [&](Range buffer) { return buffer.meets(bytes); });
  unfilled.push_back(bytes.within({0, isa::capacity_bytes(space, sizes_)}));
}

}  // namespace belay::check
