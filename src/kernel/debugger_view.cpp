#include "kernel/debugger_view.h"

#include <atomic>
#include <cstddef>

#include "check/loud_pattern.h"
#include "kernel/core.h"

namespace belay::kernel {
namespace {

constexpr size_t kViewCount = 256;

}  // namespace

extern "C" {
DebuggerView belay_debugger_views[kViewCount];
// The printers read these in this order.
extern const uint64_t belay_debugger_layout[];
const uint64_t belay_debugger_layout[] = {kViewCount,
                                          sizeof(DebuggerView),
                                          sizeof(Queue),
                                          offsetof(Queue, first_slot),
                                          offsetof(Queue, slot_count),
                                          offsetof(Queue, entries),
                                          sizeof(Queue::Entry),
                                          offsetof(Queue::Entry, view),
                                          sizeof(Slot),
                                          offsetof(Slot, view),
                                          offsetof(Slot, state),
                                          check::kLoudWord};
}

ShownToDebugger::ShownToDebugger(const Core& core) {
  // With more cores than views at one time, the rest share one that the printers never see.
  static thread_local DebuggerView unseen;
  view_ = &unseen;
  for (size_t tried = 0; tried < kViewCount && view_ == &unseen; ++tried) {
    DebuggerView& view = belay_debugger_views[(core.index + tried) % kViewCount];
    if (const void* none = nullptr; std::atomic_ref(view.stack).compare_exchange_strong(none, this)) view_ = &view;
  }
  view_->unified = core.unified();
  view_->cube_memories = core.cube_memories();
  if (core.chip.launch.checks != check::Level::kOff)
    std::tie(view_->block_states, view_->bit_words) = core.undefined_bits_for_debugger();
  view_->queues = &core.buffers.queues;
  view_->slots = &core.buffers.slots;
}

}  // namespace belay::kernel
