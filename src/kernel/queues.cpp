// TPipe, TBufPool, TBuf and the queues.
#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

// Far more pools, buffers or queued tensors than a right kernel has at one time. A loop may make them for ever.
constexpr size_t kMaxRemembered = 4096;

void require_on_chip(const Call& call, Space space) {
  if (space == Space::kGlobal) unsupported(call, "a buffer or a LocalTensor cannot lie in global memory");
}

Pool& pool_of(Core& core, const Call& call, Handle pool) {
  if (pool == 0 || pool >= core.buffers.pools.size())
    core.fail(call, rule::kQueueMisuse, "{} on a TBufPool before InitBufPool", call.api);
  return core.buffers.pools[pool];
}

Queue& queue_of(Core& core, const Call& call, Handle queue) {
  if (queue == 0 || queue >= core.buffers.queues.size())
    core.fail(call, rule::kQueueMisuse, "{} on a queue before InitBuffer", call.api);
  return core.buffers.queues[queue];
}

// The run goes on, since what does not fit may never be used.
void overflow(Core& core, const Call& call, Arena& arena, auto tell) {
  if (arena.overflow != nullptr && arena.limit < arena.end) return;  // the stretch around it is too short already
  const bool is_watched = core.chip.launch.has_hooks;
  arena.limit = arena.end;
  arena.overflow =
      core.reporter.breach(call.where, rule::kUbCapacity, is_watched ? Severity::kWarning : Severity::kError,
                           [&](Finding& finding) { finding.message = tell(); });
}

// The first of `count` buffers in a row.
View carve(Core& core, const Call& call, Handle handle, Space space, uint64_t count, int64_t length) {
  require_on_chip(call, space);
  Pool& pool = pool_of(core, call, handle);
  // What is left of UB after an address from GetPhyAddr, whose high half is 0 on the chip.
  if (const int64_t rest = length + reinterpret_cast<int64_t>(core.unified()); rest >= 0 && rest <= UINT32_MAX)
    length = rest;
  const uint64_t bytes = round_up(core.within(call, "the length", length, UINT32_MAX), arch::kBlockBytes);
  if (bytes == 0) core.report(call, rule::kUbCapacity, Severity::kWarning, "{} asks for a buffer of 0 bytes", call.api);
  Arena& arena = pool.arena(space);
  if (arena.next <= arena.end && count * bytes > arena.end - arena.next) {
    overflow(core, call, arena, [&] {
      return fmt::format("{} asks for {} x {} bytes; with the {} already taken that makes {}, and {} has {}", call.api,
                         count, bytes, arena.next - arena.begin, arena.next - arena.begin + count * bytes,
                         pool.pipe != nullptr ? isa::name_of(space) : "the pool", arena.end - arena.begin);
    });
  }
  if (core.buffers.second_pipe != nullptr && pool.pipe != nullptr) take_over(core, call, handle, space, count * bytes);
  pool.stores_before = core.turn.store_count();
  const View first = place_buffer(call, space, arena.next, bytes);
  for (uint64_t i = 0; i < count; ++i) {
    const isa::event::Extent buffer{space, arena.next + i * bytes, bytes, call.where};
    core.announce(isa::event::BufferMade{buffer});
    if (arena.overflow != nullptr && buffer.address + bytes > arena.limit)
      core.announce(isa::event::Overflows{buffer, arena.limit, arena.overflow});
  }
  arena.next += count * bytes;
  pool.buffer_count += count;
  if (pool.buffer_count > kMaxRemembered) {
    core.fail(call, rule::kUbCapacity, "{} keeps making buffers, and a kernel may have {}", call.api,
              arch::kMaxBuffers);
  }
  if (pool.buffer_count > arch::kMaxBuffers) {
    core.report(call, rule::kUbCapacity, Severity::kError, "{} makes {} buffers, and a kernel may have {}", call.api,
                pool.buffer_count, arch::kMaxBuffers);
  }
  return first;
}

void check_pool_limit(Core& core, const Call& call, Handle handle) {
  const Pool& pool = core.buffers.pools[handle];
  const uint32_t count = pool.buffer_count - pool.pool_count;
  if (pool.max_buffers == 0 || count <= pool.max_buffers) return;
  core.explain(call.where, rule::kUbCapacity, Severity::kError, [&](Finding& finding) {
    finding.message = fmt::format("{} makes {} buffers in a TBufPool that holds {}", call.api, count, pool.max_buffers);
    finding.notes.push_back(Note::at(pool.made_at, "the pool is made here"));
    finding.hint = "give TBufPool the number of its buffers as a second template argument";
  });
}

// Each takes a cross-core flag, as each Matmul does.
void count_tscm_buffers(Core& core, const Call& call, Pool& pool, uint32_t count) {
  constexpr uint32_t kMaxFlagUsers = 10;
  pool.tscm_buffers += count;
  if (pool.tscm_buffers + core.cube.matmul_objects <= kMaxFlagUsers) return;
  core.report(call, rule::kEventLimit, Severity::kError,
              "{} makes {} TSCM buffers that are filled from UB; with {} Matmul objects, there may be {} in all",
              call.api, pool.tscm_buffers, core.cube.matmul_objects, kMaxFlagUsers);
}

Handle add_queue(Core& core, const Call& call, Handle pool, const QueueKind& kind, uint32_t count, auto buffer_at) {
  const auto handle = static_cast<Handle>(core.buffers.queues.size());
  core.buffers.queues.push_back(
      {kind, static_cast<uint32_t>(core.buffers.slots.size()), count, 0, {}, pool, call.where});
  for (uint32_t i = 0; i < count; ++i) {
    View view = buffer_at(i);
    view.slot = core.buffers.slots.size();
    core.buffers.slots.push_back({view, handle});
  }
  return handle;
}

Slot* slot_of(Core& core, const View& tensor) {
  return tensor.slot != 0 && tensor.slot < core.buffers.slots.size() ? &core.buffers.slots[tensor.slot] : nullptr;
}

isa::event::Extent buffer_of(const Slot& slot, const Call& call) {
  return {slot.view.space, slot.view.buffer_begin, slot.view.buffer_bytes, call.where};
}

Note made_here(const Queue& queue) { return Note::at(queue.made_at, "the queue gets its buffers here"); }

// For a mistake that leaves a flag set, or runs out of them. CANN's own operators make these where queues have none.
Severity severity_for_flags(const Core& core) {
  return core.has(arch::kQueuesOfMutexes) ? Severity::kWarning : Severity::kError;
}

// A queue signals with an ordinary flag, whose id it holds until the other side has waited.
int8_t take_event(Core& core, const Call& call, const Queue& queue, Pipe from, Pipe to) {
  if (from == to) return kNoEvent;
  EventIds::Ids& ids = core.events.of(from, to);
  const int id = std::countr_one<uint8_t>(ids.reserved | ids.queued);
  if (id == arch::kEventIds) {
    core.explain(call.where, rule::kEventLimit, severity_for_flags(core), [&](Finding& finding) {
      finding.message =
          fmt::format("{} needs an id of event type {}, and all {} are taken, {} of them by queues' buffers", call.api,
                      check::event_name(from, to), id, std::popcount(ids.queued));
      finding.notes.push_back(made_here(queue));
      finding.hint = "use fewer buffers at this position, or call FreeAllEvent on the queues that are done";
    });
    return kNoEvent;
  }
  core.announce(isa::event::FlagTaken{from, to, id, call.api, call.where});
  ids.queued |= 1U << id;
  return static_cast<int8_t>(id);
}

void drop_event(Core& core, Pipe from, Pipe to, int8_t& id) {
  if (id != kNoEvent) core.events.of(from, to).queued &= ~(1U << std::exchange(id, kNoEvent));
}

// The producer waits for the buffer's last consumer.
void await_release(Core& core, const Call& call, Slot& slot) {
  const Queue& queue = core.buffers.queues[slot.queue];
  const QueueKind& kind = queue.kind;
  drop_event(core, kind.consumer, kind.producer, slot.release_event);
  core.issue_order(call, Opcode::kQueueWait, kind.producer, kind.consumer, slot.view.slot,
                   queue.slot_count == 1 ? isa::kOnlyBuffer : 0);
}

void check_held_count(Core& core, const Call& call, const Queue& queue) {
  if (queue.kind.space != Space::kUnified || core.buffers.slots.size() <= arch::kEventIds + 1) return;
  uint32_t held = 0;
  for (size_t i = core.buffers.first_live_slot; i < core.buffers.slots.size(); ++i) {
    const Slot& slot = core.buffers.slots[i];
    const QueueKind& kind = core.buffers.queues[slot.queue].kind;
    if (slot.state == Slot::State::kHeld && kind.producer == queue.kind.producer &&
        kind.consumer == queue.kind.consumer)
      ++held;
  }
  if (held <= arch::kEventIds) return;
  core.explain(call.where, rule::kEventLimit, severity_for_flags(core), [&](Finding& finding) {
    finding.message =
        fmt::format("{} makes {} tensors held at one position, and the limit is {}", call.api, held, arch::kEventIds);
    finding.notes.push_back(made_here(queue));
    finding.hint = "carve several tensors from one buffer, or use a TBuf for what no other pipe touches";
  });
}

// No TPipe has buffers now, so every queue is dead, and so is every pool but the first few.
void forget_dead_queues(Core& core, size_t kept_pools) {
  Buffers& buffers = core.buffers;
  if (std::max({buffers.pools.size(), buffers.queues.size(), buffers.slots.size()}) < kMaxRemembered) return;
  check_queues_drained(core);
  buffers.pools.resize(kept_pools);
  buffers.queues.resize(1);
  buffers.slots.resize(1);
  buffers.first_live_slot = 1;
}

}  // namespace

Handle open_pipe(const Call& call, void* pipe) {
  Core& core = Core::current();
  if (const Pool* other = core.buffers.newest_pipe()) {
    note_second_pipe(core, call, *other);
  } else {
    forget_dead_queues(core, 1);
  }
  initialize_state();
  Pool& pool = core.buffers.pools.emplace_back(
      Pool{.unified = {.end = core.soc().core().ub_bytes}, .pipe = pipe, .made_at = call.where});
  for (const Space space : isa::kCubeMemories) pool.cube[space].end = isa::capacity_bytes(space, core.soc().core());
  pool.cube[Space::kFixpipeBuffer].end = arch::kWholeFixpipeBytes[core.soc().arch()];
  return core.buffers.pools.size() - 1;
}

void close_pipe(void* pipe, bool waits_for_all) {
  Core* core = Core::current_or_null();
  if (core == nullptr) return;
  // This runs in destructors, also as a stopped core unwinds, so it issues nothing.
  for (Pool& pool : core->buffers.pools) {
    if (pool.pipe != pipe) continue;
    pool.pipe = nullptr;
    if (pool.has_taken_over) core->announce_quietly(isa::event::BuffersReset{waits_for_all});
    hand_back(*core, pool);
    // An idle TPipe that lives on keeps nothing of this one's alive.
    const auto is_in_use = [&](const Pool& other) {
      return other.pipe != nullptr && (other.buffer_count != 0 || pool.buffer_count == 0);
    };
    if (std::ranges::any_of(core->buffers.pools, is_in_use)) continue;
    for (auto& from_one_pipe : core->events.ids) {
      for (EventIds::Ids& ids : from_one_pipe) ids = {.orphaned = static_cast<uint8_t>(ids.orphaned | ids.reserved)};
    }
    core->buffers.first_live_slot = core->buffers.slots.size();
    core->announce_quietly(isa::event::BuffersReset{waits_for_all});
  }
}

void* current_pipe() {
  const Pool* pool = Core::current().buffers.newest_pipe();
  return pool == nullptr ? nullptr : pool->pipe;
}

Handle open_pool(const Call& call, Handle parent, Handle shared, Space space, int64_t bytes, uint32_t max_buffers) {
  constexpr uint32_t kMaxPoolBuffers = 16;
  Core& core = Core::current();
  if (max_buffers > kMaxPoolBuffers) warn_against_page(call, "is given a TBufPool whose bufIDSize is more than 16");
  if (const Pool& outer = pool_of(core, call, parent); outer.max_buffers != 0) {
    const uint32_t taken = shared == 0 ? outer.buffer_count - outer.pool_count + outer.lent_buffers : 0;
    if (taken + max_buffers > outer.max_buffers)
      warn_against_page(call, "is given a TBufPool whose bufIDSize is more than its parent has left");
    if (shared == 0) core.buffers.pools[parent].lent_buffers += max_buffers;
  }
  const uint64_t length = round_up(core.within(call, "the length", bytes, UINT32_MAX), arch::kBlockBytes);
  const uint64_t carved = shared == 0 ? carve(core, call, parent, space, 1, bytes).address : 0;
  if (shared == 0) ++core.buffers.pools[parent].pool_count;
  Arena arena = pool_of(core, call, shared == 0 ? parent : shared).arena(space);
  if (shared != 0 && length > arena.end - arena.begin) {
    overflow(core, call, arena, [&] {
      return fmt::format("{} asks for {} bytes of a shared pool that has {}", call.api, length,
                         arena.end - arena.begin);
    });
  }
  arena.next = arena.begin = shared == 0 ? carved : arena.begin;
  arena.end = arena.begin + length;
  core.buffers.pools.emplace_back(Pool{.made_at = call.where, .max_buffers = max_buffers}).arena(space) =
      std::move(arena);
  return core.buffers.pools.size() - 1;
}

void reset_pool(const Call& call, Handle pool) {
  Core& core = Core::current();
  Pool& emptied = pool_of(core, call, pool);
  hand_back(core, emptied);
  emptied.unified.next = emptied.unified.begin;
  for (const Space space : isa::kCubeMemories) emptied.cube[space].next = emptied.cube[space].begin;
  emptied.library_l1 = {};
  emptied.buffer_count = emptied.pool_count = emptied.lent_buffers = emptied.tscm_buffers = 0;
  barrier(call, Pipe::kAll);
  Buffers& buffers = core.buffers;
  core.announce(isa::event::BuffersReset{});
  for (size_t i = buffers.first_live_slot; i < buffers.slots.size(); ++i) {
    Slot& slot = buffers.slots[i];
    const Queue& queue = buffers.queues[slot.queue];
    if (queue.pool == pool) drop_event(core, queue.kind.consumer, queue.kind.producer, slot.release_event);
  }
  if (emptied.pipe == nullptr) return;
  initialize_state();
  core.events.ids = {};
  buffers.first_live_slot = buffers.slots.size();
  if (std::ranges::count_if(buffers.pools, &Pool::pipe) == 1) forget_dead_queues(core, pool + 1);
}

View reserve_buffer(const Call& call, Handle pool, Space space, int64_t bytes) {
  Core& core = Core::current();
  const View buffer = carve(core, call, pool, space, 1, bytes);
  check_pool_limit(core, call, pool);
  return buffer;
}

View place_buffer(const Call& call, Space space, uint64_t offset_bytes, uint64_t bytes) {
  require_on_chip(call, space);
  return {.address = offset_bytes,
          .bytes = static_cast<uint32_t>(bytes),
          .buffer_begin = static_cast<uint32_t>(offset_bytes),
          .buffer_bytes = static_cast<uint32_t>(round_up(bytes, arch::kBlockBytes)),
          .space = space};
}

View remaining_buffer(const Call& call, Space space) {
  Core& core = Core::current();
  Pool* pipe = core.buffers.newest_pipe();
  const uint64_t bytes =
      space == Space::kUnified ? core.soc().core().ub_bytes : isa::capacity_bytes(space, core.soc().core());
  const uint64_t taken = pipe == nullptr ? 0 : std::min(pipe->arena(space).next, bytes);
  return place_buffer(call, space, taken, bytes - taken);
}

void note_static_buffer(const Call& call, const View& buffer) {
  Core& core = Core::current();
  if (buffer.buffer_bytes == 0) return;
  const auto space = static_cast<uint32_t>(isa::set_of(buffer.space));
  if (buffer.address == 0 &&
      (std::exchange(core.buffers.allocated_spaces, core.buffers.allocated_spaces | space) & space) != 0)
    warn_against_page(call,
                      "is called on a second LocalMemAllocator of one memory, which hands out the same bytes again");
  Pool* pipe = core.buffers.newest_pipe();
  if (pipe != nullptr && buffer.address < pipe->arena(buffer.space).next)
    warn_against_page(call, "hands out bytes that the TPipe has given to a buffer; use only one of the two");
  const uint64_t capacity_bytes = isa::capacity_bytes(buffer.space, core.soc().core());
  if (buffer.address <= capacity_bytes && buffer.address + buffer.buffer_bytes > capacity_bytes) {
    core.report(call, rule::kUbCapacity, Severity::kWarning, "{} hands out bytes {} to {} of {}, which has {}",
                call.api, buffer.address, buffer.address + buffer.buffer_bytes, isa::name_of(buffer.space),
                capacity_bytes);
  }
}

Handle open_queue(const Call& call, Handle pool, const QueueKind& kind, int64_t buffers, int64_t bytes) {
  Core& core = Core::current();
  const auto count = static_cast<uint32_t>(core.within(call, "the buffer count", buffers, UINT8_MAX));
  const View first = carve(core, call, pool, kind.space, count, bytes);
  check_pool_limit(core, call, pool);
  if (kind.is_tscm_from_ub) count_tscm_buffers(core, call, core.buffers.pools[pool], count);
  return add_queue(core, call, pool, kind, count, [&](uint64_t index) {
    return place_buffer(call, kind.space, first.address + index * first.bytes, first.bytes);
  });
}

Handle open_queue_at(const Call& call, Handle pool, const QueueKind& kind, const View* buffers, uint32_t count) {
  Core& core = Core::current();
  return add_queue(core, call, pool, kind, count, [&](uint32_t index) {
    const View& buffer = buffers[index];
    core.announce(isa::event::BufferMade{{buffer.space, buffer.address, buffer.buffer_bytes, call.where}});
    return buffer;
  });
}

View allocate(Call call, Handle handle) {
  Core& core = Core::current();
  Queue& queue = queue_of(core, call, handle);
  if (handle < core.buffers.first_usable_queue) {
    core.reporter.raise(*core.buffers.second_pipe, call.where,
                        [&] { return fmt::format("{} takes a buffer that the other TPipe has handed out", call.api); });
  }
  for (uint32_t tried = 0; tried < queue.slot_count; ++tried) {
    Slot& slot = core.buffers.slots[queue.first_slot + queue.next_slot];
    queue.next_slot = (queue.next_slot + 1) % queue.slot_count;
    if (slot.state != Slot::State::kFree) continue;
    slot.state = Slot::State::kHeld;
    slot.allocated_at = call.where;
    check_held_count(core, call, queue);
    await_release(core, call, slot);
    core.announce(isa::event::Allocated{buffer_of(slot, call)});
    return slot.view;
  }
  Finding finding =
      Finding::at(call.where, rule::kQueueExhausted, Severity::kError,
                  fmt::format("{} finds all {} buffers of its queue taken, so the core would wait forever", call.api,
                              queue.slot_count));
  finding.notes.push_back(made_here(queue));
  finding.hint = "a FreeTensor is missing for an earlier tensor of this queue";
  core.fail(std::move(finding));
}

void enqueue(Call call, Handle handle, View tensor, Pipe producer, Pipe consumer) {
  Core& core = Core::current();
  Queue& queue = queue_of(core, call, handle);
  if (tensor.space == Space::kNone)
    core.fail(call, rule::kQueueMisuse, "{} of a LocalTensor that has no buffer", call.api);
  if (queue.kind.depth > 0 && std::cmp_greater_equal(queue.entries.size(), queue.kind.depth)) {
    core.report(call, rule::kQueueMisuse, Severity::kError, "{} puts {} tensors into a queue of depth {}", call.api,
                queue.entries.size() + 1, queue.kind.depth);
  }
  // DeQue gives the whole buffer back, whatever part of it was queued.
  View whole = place_buffer(call, tensor.space, tensor.buffer_begin, tensor.buffer_bytes);
  whole.slot = tensor.slot;
  if (queue.entries.size() == kMaxRemembered) queue.entries.pop_back();
  queue.entries.push_back({whole, producer, consumer, take_event(core, call, queue, producer, consumer), call.where});
  core.issue_order(call, Opcode::kQueueSignal, producer, consumer, tensor.slot);
}

View dequeue(Call call, Handle handle, const View* wanted) {
  Core& core = Core::current();
  Queue& queue = queue_of(core, call, handle);
  const auto found = std::ranges::find_if(
      queue.entries, [&](const Queue::Entry& entry) { return wanted == nullptr || entry.view.slot == wanted->slot; });
  if (found == queue.entries.end())
    core.fail(call, rule::kQueueMisuse, "{} on an empty queue; an EnQue is missing", call.api);
  Queue::Entry entry = *found;
  queue.entries.erase(found);
  drop_event(core, entry.producer, entry.consumer, entry.event);
  core.issue_order(call, Opcode::kQueueWait, entry.consumer, entry.producer, entry.view.slot);
  return entry.view;
}

void release(Call call, View tensor) {
  Core& core = Core::current();
  Slot* slot = slot_of(core, tensor);
  if (slot == nullptr) {
    if (tensor.space == Space::kNone)
      core.report(call, rule::kQueueMisuse, Severity::kError, "{} of a LocalTensor that has no buffer", call.api);
    return;
  }
  const Queue& queue = core.buffers.queues[slot->queue];
  const QueueKind& kind = queue.kind;
  if (std::exchange(slot->state, Slot::State::kFree) == Slot::State::kFree) {
    core.report(call, rule::kQueueMisuse, severity_for_flags(core), "{} of a tensor that is already free", call.api);
  } else {
    slot->release_event = take_event(core, call, queue, kind.consumer, kind.producer);
    core.announce(isa::event::Freed{buffer_of(*slot, call)});
  }
  core.issue_order(call, Opcode::kQueueSignal, kind.consumer, kind.producer, tensor.slot);
}

void await_consumers(const Call& call, Handle handle) {
  Core& core = Core::current();
  const Queue& queue = queue_of(core, call, handle);
  for (uint32_t i = 0; i < queue.slot_count; ++i) await_release(core, call, core.buffers.slots[queue.first_slot + i]);
}

int32_t user_tag(const Call& call, const View& tensor, const int32_t* new_tag) {
  Slot* slot = slot_of(Core::current(), tensor);
  if (slot == nullptr) unsupported(call, "only a queue's tensors carry a tag");
  if (new_tag != nullptr) slot->user_tag = *new_tag;
  return slot->user_tag;
}

View buffer_in_slot(const Call& call, uint32_t slot) {
  Core& core = Core::current();
  const Slot* found = slot_of(core, {.slot = slot});
  if (found == nullptr) core.fail(call, rule::kQueueMisuse, "{} is given a handle that is not of a queue", call.api);
  return found->view;
}

int32_t queued_count(const Call& call, Handle handle) {
  return static_cast<int32_t>(queue_of(Core::current(), call, handle).entries.size());
}

bool has_idle_buffer(const Call& call, Handle handle) {
  Core& core = Core::current();
  const Queue& queue = queue_of(core, call, handle);
  return std::ranges::count(std::span(core.buffers.slots).subspan(queue.first_slot, queue.slot_count),
                            Slot::State::kFree, &Slot::state) != 0;
}

void check_queues_drained(Core& core) {
  const Buffers& buffers = core.buffers;
  for (const Slot& slot : buffers.slots) {
    if (slot.state != Slot::State::kHeld) continue;
    core.explain(slot.allocated_at, rule::kQueueLeak, Severity::kWarning, [&](Finding& finding) {
      finding.message = "the tensor of this AllocTensor is never freed";
      finding.notes.push_back(made_here(buffers.queues[slot.queue]));
      finding.hint = "call FreeTensor after its last use; with more tiles the queue would run out of buffers";
    });
  }
  for (const Queue& queue : buffers.queues) {
    for (const Queue::Entry& entry : queue.entries) {
      if (entry.producer == entry.consumer) continue;
      core.explain(entry.where, rule::kFlagUnpaired, severity_for_flags(core), [&](Finding& finding) {
        finding.message = "no DeQue takes the tensor of this EnQue";
        if (!core.has(arch::kQueuesOfMutexes)) {
          finding.message +=
              fmt::format(", so its {} flag is still set when the kernel ends, which disturbs the next operator",
                          check::event_name(entry.producer, entry.consumer));
        }
        finding.notes.push_back(made_here(queue));
      });
    }
  }
}

}  // namespace belay::kernel
