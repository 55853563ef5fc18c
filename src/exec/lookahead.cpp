#include "exec/lookahead.h"

#include <algorithm>
#include <utility>

namespace belay::exec {

Lookahead& Lookahead::of_this_thread() {
  thread_local const auto lookahead = std::make_unique<Lookahead>();
  return *lookahead;
}

void Lookahead::note_load(const isa::Instruction& load, const uint8_t* to, const uint8_t* from) {
  const isa::Operand& src = load.inputs[0];
  const uint64_t rows = src.lanes.repeats;
  if (rows == 1) return;
  size_t index = std::ranges::find(walks_, src.buffer.begin, &Walk::buffer) - walks_.begin();
  if (index == kWalks) {
    index = std::exchange(oldest_, (oldest_ + 1) % kWalks);
    walks_[index] = {.buffer = src.buffer.begin, .address = src.address, .to = to};
  }
  Walk& walk = walks_[index];
  // The step back to the start of K comes only once for each block.
  const uint64_t step_bytes = src.address - std::exchange(walk.address, src.address);
  if (std::exchange(walk.last_step_bytes, step_bytes) == step_bytes || walk.usual_step_bytes == 0)
    walk.usual_step_bytes = step_bytes;
  const uint64_t row_bytes = src.lanes.per_repeat;
  upcoming_[2 * index] = {reinterpret_cast<uintptr_t>(from) + walk.usual_step_bytes, src.repeat_stride_bytes, row_bytes,
                          rows};
  // With one buffer or two, the next load goes where the one before this went.
  upcoming_[2 * index + 1] = {reinterpret_cast<uintptr_t>(std::exchange(walk.to, to)), row_bytes, row_bytes, rows};
}

}  // namespace belay::exec
