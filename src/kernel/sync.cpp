// Barriers and flags within a core.
#include <bit>

#include "kernel/vector/vector_unit.h"

namespace belay::kernel {

void barrier(const char* api, SourceLocation where, Pipe pipe) {
  const Call call{api, where};
  Core& core = Core::current();
  if (pipe == Pipe::kScalar) core.report(call, rule::kEventLimit, Severity::kError, "{} cannot take PIPE_S", call.api);
  core.issue(instruction_for(call, Opcode::kBarrier, pipe));
}

void note_c_call() {
  Core& core = Core::current();
  if (!std::exchange(core.events.has_c_calls, true)) core.announce(isa::event::CallsInC{});
}

void flag(Call call, Opcode opcode, Pipe from, Pipe to, int64_t id) {
  Core& core = Core::current();
  const bool sets = opcode == Opcode::kSetFlag;
  if (sets && id >= 0 && id < arch::kEventIds && (core.events.of(from, to).queued >> id & 1) != 0) {
    core.explain(call.where, rule::kEventLimit, Severity::kWarning, [&](Finding& finding) {
      finding.message = fmt::format("{} uses id {} of event type {} while a queue has that flag set", call.api, id,
                                    check::event_name(from, to));
      finding.hint = "take the id from FetchEventID or AllocEventID";
    });
  }
  core.issue_order(call, opcode, sets ? from : to, sets ? to : from, id);
}

int8_t free_event(Call call, Pipe from, Pipe to, bool reserve) {
  Core& core = Core::current();
  EventIds::Ids& ids = core.events.of(from, to);
  int id = std::countr_one<uint8_t>(ids.reserved | ids.queued);
  if (id == arch::kEventIds) {
    core.explain(call.where, rule::kEventLimit, Severity::kError, [&](Finding& finding) {
      finding.message = fmt::format("{} finds all {} ids of event type {} taken, {} of them by queues' buffers",
                                    call.api, arch::kEventIds, check::event_name(from, to), std::popcount(ids.queued));
      finding.hint = "a ReleaseEventID is missing, or a FreeAllEvent";
    });
    --id;
  }
  if (reserve) ids.reserved |= 1U << id;
  return static_cast<int8_t>(id);
}

void release_event(const Call& call, Pipe from, Pipe to, int64_t id) {
  Core& core = Core::current();
  EventIds::Ids& ids = core.events.of(from, to);
  for (uint8_t* held : {&ids.reserved, &ids.orphaned}) {
    if (id < 0 || id >= arch::kEventIds || (*held >> id & 1) == 0) continue;
    *held &= ~(1U << id);
    return;
  }
  core.report(
      call, rule::kEventLimit, Severity::kError,
      "{} of id {} of event type {}, which is not held: it is released twice, or did not come from AllocEventID",
      call.api, id, check::event_name(from, to));
}

}  // namespace belay::kernel
