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

Range bits_of_bytes(Range bytes) { return {8 * bytes.begin, 8 * bytes.end}; }

}  // namespace

bool CubeBits::Memory::is_fresh(Range bytes) const {
  return std::ranges::any_of(fresh, [&](Range known) { return bytes.within(known) == bytes; });
}

CubeBits::Memory& CubeBits::memory(isa::Space space) {
  std::optional<Memory>& memory = memories_[space];
  if (!memory) memory.emplace(Memory{UndefinedBits(isa::capacity_bytes(space, sizes_)), {}});
  return *memory;
}

void CubeBits::collect(const isa::Operand& src, Taints& taints) {
  const Memory& read = memory(src.space);
  if (read.is_fresh(hull_of(src))) return;
  const UndefinedBits& undefined = read.bits;
  bool has_any = false;
  for_each_span(src, [&](Range bytes) { has_any = has_any || undefined.any(bits_of_bytes(bytes)); });
  if (!has_any) return;
  for_each_placed_piece(src, packed_bits_of(src),
                        [&](Range piece, Range bits) { undefined.collect(bits, piece.begin - bits.begin, taints); });
}

void CubeBits::define(const isa::Operand& dst, bool is_constant) {
  Memory& written = memory(dst.space);
  std::erase_if(written.unfilled, [&](Range buffer) {
    const bool is_refilled = buffer.meets({dst.address, dst.address + 1});
    if (!is_refilled) return false;
    written.bits.age(bits_of_bytes(buffer));
    written.forget(buffer);
    return true;
  });
  if (is_constant) written.forget(hull_of(dst));
  for_each_span(dst, [&](Range bytes) {
    if (written.is_fresh(bytes)) return;
    written.bits.define(bits_of_bytes(bytes), is_constant);
    if (fast_path_ && !is_constant) written.fresh[written.oldest_fresh++ % written.fresh.size()] = bytes;
  });
}

void CubeBits::spoil(const isa::Operand& dst, Taint taint) {
  memory(dst.space).forget(hull_of(dst));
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
