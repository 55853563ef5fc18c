// Which bits of L1, the L0 buffers and the cube's tables are undefined.
#pragma once

#include <optional>
#include <vector>

#include "check/undefined_bits.h"
#include "isa/memory.h"

namespace belay::check {

// Every operand here lies in one of those memories.
class CubeBits {
 public:
  explicit CubeBits(const arch::Core& sizes) : sizes_(sizes) {}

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
  };

  Memory& memory(isa::Space space);

  const arch::Core& sizes_;
  isa::PerCubeMemory<std::optional<Memory>> memories_{};  // made when first used
};

}  // namespace belay::check
