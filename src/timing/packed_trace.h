// The earlier part of a long trace, with its loops folded, so that an endless one does not fill the memory.
#pragma once

#include <deque>
#include <span>

#include "timing/trace.h"

namespace belay::timing {

class PackedTrace {
 public:
  static constexpr size_t kMaxPartSteps = size_t{1} << 16;

  // Both take the operations that the steps are indices of.
  void append(const CoreTrace& part, std::span<const Operation> operations);
  CoreTrace unpack(std::span<const Operation> operations) const;

  uint64_t bytes() const { return pieces_.size() * sizeof(Piece); }

 private:
  // One step, followed by a copy of earlier ones. A step's address or meeting is kept as the advance since its
  // operation's last, which repeats in a loop.
  struct Piece {
    uint64_t advance;
    uint32_t operation;
    uint16_t copy_distance;
    uint16_t copy_count;
  };

  std::deque<Piece> pieces_;
  std::vector<uint64_t> last_values_;  // by operation
};

}  // namespace belay::timing
