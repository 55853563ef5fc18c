// Which bits of L1, the L0 buffers and the cube's tables are undefined.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "check/undefined_bits.h"
#include "isa/memory.h"

namespace belay::check {

// Every operand here lies in one of those memories.
class CubeBits {
 public:
  CubeBits(const arch::Core& sizes, bool fast_path) : sizes_(sizes), fast_path_(fast_path) {}

  // Appends the undefined ones among the operand's packed bits.
  void collect(const isa::Operand& src, Taints& taints);
  void define(const isa::Operand& dst, bool is_constant = false);
  void spoil(const isa::Operand& dst, Taint taint);

  // What the buffer holds goes stale when the kernel begins to refill it. Until then it may be meant to stay there.
  void note_allocated(isa::Space space, Range bytes);

 private:
  struct Memory {
    UndefinedBits bits;
    std::vector<Range> unfilled;  // buffers that nothing has written since AllocTensor
    // Bytes that were lately computed or loaded. Tile after tile goes to the same few places, and finds them here.
    std::array<Range, 8> fresh{};
    size_t oldest_fresh = 0;

    bool is_fresh(Range bytes) const;
    void forget(Range bytes) {
      std::ranges::replace_if(
          fresh, [&](Range known) { return known.meets(bytes); }, Range{});
    }
  };

  Memory& memory(isa::Space space);

  const arch::Core& sizes_;
  bool fast_path_;
  isa::PerCubeMemory<std::optional<Memory>> memories_{};  // made when first used
};

}  // namespace belay::check
