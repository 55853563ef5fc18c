// The 950's mutexes. A pipe that locks one waits for whichever has last unlocked it.
#include <bit>

#include "kernel/core.h"
#include "kernel/modes.h"

namespace belay::kernel {
namespace {

// The rest are the system's.
constexpr uint32_t kUsersMutexes = 28;

Mutex& mutex_at(Core& core, const Call& call, int64_t id) {
  if (!core.has(arch::kExtendedCalls)) unsupported(call, "only the 950 has mutexes");
  return core.events.mutexes[core.within(call, "the id", id, core.events.mutexes.size() - 1)];
}

}  // namespace

void lock(const Call& call, Pipe pipe, int64_t id) {
  Core& core = Core::current();
  Mutex& mutex = mutex_at(core, call, id);
  if (mutex.is_locked) {
    core.explain(call.where, rule::kEventLimit, Severity::kError, [&](Finding& finding) {
      finding.message = fmt::format("{} of mutex {}, which is still locked", call.api, id);
      finding.notes.push_back(Note::at(mutex.locked_at, "it is locked here"));
      finding.hint = "unlock it first, on the pipe that has locked it";
    });
  } else if (mutex.pipe && *mutex.pipe != pipe) {
    core.issue_order(call, Opcode::kQueueWait, pipe, *mutex.pipe, isa::kFirstMutexSlot + id);
  }
  mutex = {pipe, true, call.where};
}

void unlock(const Call& call, Pipe pipe, int64_t id) {
  Core& core = Core::current();
  Mutex& mutex = mutex_at(core, call, id);
  if (!mutex.is_locked || mutex.pipe != pipe) {
    core.report(call, rule::kEventLimit, Severity::kError, "{} of mutex {} on pipe {}, which has not locked it",
                call.api, id, isa::name_of(pipe));
  }
  mutex = {pipe, false};
  core.issue_order(call, Opcode::kQueueSignal, pipe, pipe, isa::kFirstMutexSlot + id);
}

uint8_t reserve_mutex(const Call& call) {
  Core& core = Core::current();
  const auto id = static_cast<uint32_t>(std::countr_one(core.events.reserved_mutexes));
  if (id == kUsersMutexes)
    core.fail(call, rule::kEventLimit, "{} finds all {} ids taken; a ReleaseMutexID is missing", call.api,
              kUsersMutexes);
  core.events.reserved_mutexes |= 1U << id;
  return id;
}

void release_mutex(const Call& call, int64_t id) {
  Core& core = Core::current();
  if (id < kUsersMutexes && (core.events.reserved_mutexes >> id & 1) != 0) {
    core.events.reserved_mutexes &= ~(1U << id);
    return;
  }
  core.report(call, rule::kEventLimit, Severity::kError,
              "{} of id {}, which is not held: it is released twice, or did not come from AllocMutexID", call.api, id);
}

void check_mutexes_unlocked(Core& core) {
  for (const Mutex& mutex : core.events.mutexes) {
    if (mutex.is_locked)
      core.report({"", mutex.locked_at}, rule::kEventLimit, Severity::kError,
                  "this mutex is still locked when the kernel ends");
  }
}

}  // namespace belay::kernel
