// Each TPipe hands out memory from the same first byte.
#include "kernel/core.h"

namespace belay::kernel {
namespace {

// It has made its buffers, has stored a result since, and holds no tensor.
bool has_had_its_turn(Core& core, const Pool& pipe, Handle successor) {
  const Buffers& buffers = core.buffers;
  const auto is_held = [&](const Slot& slot) {
    return slot.state == Slot::State::kHeld && buffers.queues[slot.queue].pool != successor;
  };
  return core.turn.store_count() > pipe.stores_before &&
         std::ranges::none_of(std::span(buffers.slots).subspan(buffers.first_live_slot), is_held);
}

}  // namespace

void note_second_pipe(Core& core, const Call& call, const Pool& first) {
  if (core.chip.launch.checks == check::Level::kOff) return;
  const bool can_hang = core.kind == CoreKind::kCube || core.has(arch::kPipeSetsFlags);
  const Severity severity = can_hang || !core.chip.launch.has_hooks ? Severity::kError : Severity::kWarning;
  core.buffers.second_pipe = core.reporter.breach(call.where, rule::kQueueMisuse, severity, [&](Finding& finding) {
    finding.message = "a second TPipe is made while the first lives; both hand out the same memory and event ids";
    finding.notes.push_back(Note::at(first.made_at, "the first is made here"));
    finding.hint =
        "pass one TPipe around by pointer, or call Destroy on the first once its buffers are no longer needed";
    finding.damage = {Damage()};
  });
}

void take_over(Core& core, const Call& call, Handle pipe, Space space, uint64_t bytes) {
  Buffers& buffers = core.buffers;
  Pool& taker = buffers.pools[pipe];
  const uint64_t address = taker.arena(space).next;
  for (Pool& other : buffers.pools) {
    if (&other == &taker || other.pipe == nullptr || other.arena(space).next <= address) continue;
    if (space != Space::kUnified || !has_had_its_turn(core, other, pipe)) {
      return core.reporter.raise(*buffers.second_pipe, call.where, [&] {
        return fmt::format("{} hands out memory that the other TPipe is using", call.api);
      });
    }
    if (!std::exchange(taker.has_taken_over, true)) buffers.first_usable_queue = buffers.queues.size();
    const uint64_t shared_bytes = std::min(bytes, other.unified.next - address);
    core.announce(isa::event::HandedOver{{space, address, shared_bytes, call.where}, false, buffers.second_pipe});
  }
}

void hand_back(Core& core, Pool& pipe) {
  if (!std::exchange(pipe.has_taken_over, false)) return;
  core.buffers.first_usable_queue = 0;
  core.announce_quietly(
      isa::event::HandedOver{{Space::kUnified, 0, pipe.unified.next}, true, core.buffers.second_pipe});
}

}  // namespace belay::kernel
