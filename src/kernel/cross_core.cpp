#include "kernel/cross_core.h"

#include "base/arithmetic.h"
#include "belay/abi/kernel/special_calls.h"
#include "kernel/parcels.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using machine::Channel;

// The last number of a mailbox's key.
enum MailboxKind : uint8_t { kOfGroupBarrier, kOfCubeGroup, kOfIbSet, kOfBlockOrder };

void meet(Core& core, const Call& call, bool vector_only, int64_t cores, Pipe pipe = Pipe::kAll,
          Pipe waiter = Pipe::kAll) {
  const machine::CoreMix mix = core.chip.mix;
  const int64_t per_block = mix.vector + (vector_only ? 0 : mix.cube);
  const int64_t expected = cores > 0 ? cores : core.identity.block_count * per_block;
  require_resident(core, call, divide_up(expected, per_block));
  if (pipe == Pipe::kAll) barrier(call, Pipe::kAll);
  begin_cross_core(core, call);
  machine::Meeting& meeting = core.signals().meetings[{Channel::kSyncAll, expected, vector_only ? 1 : 0, 0}];
  if (meeting.arrivals % expected == 0) meeting.signal = {};
  core.announce(isa::event::Arrived{meeting.signal, pipe, call.api, call.where});
  const isa::Signal signal = meeting.signal;
  const int64_t needed = (meeting.arrivals++ / expected + 1) * expected;
  if (!core.turn.pause_until([&meeting, needed] { return meeting.arrivals >= needed; })) {
    Finding finding =
        Finding::at(call.where, rule::kCrossCoreDeadlock, Severity::kError,
                    fmt::format("{} waits for {} cores and only {} come; the others have returned or wait elsewhere",
                                call.api, expected, expected - (needed - meeting.arrivals)));
    finding.hint = "a core with no work must still call it, and as often as the others";
    core.fail(std::move(finding));
  }
  // Only a mixed launch has parcels; other cores go on ahead of their turn.
  if (core.has(arch::kDirectPaths) && core.chip.mix.cube != 0 && core.chip.mix.vector != 0) {
    core.turn.take();
    take_in_parcels(core);
  }
  core.announce(isa::event::Received{signal, call.api, call.where, waiter});
}

// Where cores signal through memory. The signals themselves need neither area here.
struct Areas {
  const View& global;
  uint64_t first_byte;  // of those in `global` that the call uses
  uint64_t end_bytes;
  const View& local;
  uint64_t local_bytes;
};

// False if there is no room.
bool check_meeting_areas(Core& core, const Call& call, const Areas& areas, bool needs_zeros) {
  follow(core, call, Page::kSyncThroughMemory);
  const isa::Region region = core.operand(areas.global, {}).buffer;
  const View& local = areas.local;
  const uint64_t offset_bytes = areas.global.address - region.begin;
  const uint64_t global_room_bytes = region.bytes - std::min(offset_bytes, region.bytes);
  const uint64_t local_room_bytes =
      local.buffer_bytes - std::min<uint64_t>(local.address - local.buffer_begin, local.buffer_bytes);
  const bool has_room = global_room_bytes >= areas.end_bytes && local_room_bytes >= areas.local_bytes;
  if (core.chip.launch.checks == check::Level::kOff) return has_room;
  core.turn.take();
  if (!has_room) {
    core.report(call, rule::kSyncAllBlocks, Severity::kError,
                "{} needs {} bytes in global memory and {} in UB, and has {} and {}", call.api, areas.end_bytes,
                areas.local_bytes, global_room_bytes, local_room_bytes);
  }
  needs_zeros = needs_zeros && has_room;
  std::vector<uint8_t> area(areas.end_bytes - areas.first_byte);
  if (needs_zeros) core.turn.read(areas.global.address + areas.first_byte, area.data(), area.size());
  if (areas.first_byte <= global_room_bytes) {
    core.announce(isa::event::MeetsIn{region, offset_bytes + areas.first_byte, area.size(), needs_zeros,
                                      std::ranges::count(area, 0) == std::ssize(area), call.api, call.where});
  }
  return has_room;
}

// `name` follows the call in a finding. What a post leaves in the box is reported if the kernel ends with it there.
void use_mailbox(Core& core, const Call& call, bool post, const machine::SignalKey& key, const std::string& name) {
  barrier(call, Pipe::kAll);
  begin_cross_core(core, call);
  machine::Meeting& box = core.signals().meetings[key];
  const int64_t wanted = post ? 0 : 1;
  if (!core.turn.wait_until([&box, wanted] { return box.arrivals == wanted; }))
    core.fail(call, rule::kCrossCoreDeadlock, "{}{} waits for a core that has returned or waits too", call.api, name);
  box.arrivals = 1 - wanted;
  box.api = post ? call.api : nullptr;
  box.where = call.where;
  // A post waits for the box to be emptied, so order runs both ways.
  core.announce(isa::event::Received{box.signal, call.api, call.where});
  box.signal.meeting.reset();
  core.announce(isa::event::Arrived{box.signal, Pipe::kAll, call.api, call.where});
}

// A cube group's message is a mailbox whose count is its state.
machine::Meeting& message_at(Core& core, const void* slot) {
  return core.signals().meetings[{Channel::kMailbox, reinterpret_cast<int64_t>(slot), 0, kOfCubeGroup}];
}

}  // namespace

void begin_cross_core(Core& core, const Call& call) {
  core.issue(instruction_for(call, Opcode::kCrossCore, Pipe::kAll));
  core.turn.take();
}

void require_resident(Core& core, const Call& call, uint64_t blocks) {
  const uint32_t resident = machine::resident_blocks(core.chip.launch.type, core.soc());
  if (blocks <= resident) return;
  core.fail(call, rule::kSyncAllBlocks, "{} waits for {} blocks, and {} runs {} at a time, so they would never meet",
            call.api, blocks, core.soc().name, resident);
}

void check_kernel_type(Core& core, const Call& call, Severity severity) {
  const machine::Launch& launch = core.chip.launch;
  const bool is_vector = launch.type == isa::KernelType::kVectorOnly;
  if (!launch.declares_type || !core.has(arch::kSignalsOnlyWhenMixed) ||
      !(is_vector || launch.type == isa::KernelType::kCubeOnly))
    return;
  core.explain(call.where, rule::kCrossCoreDeadlock, severity, [&](Finding& finding) {
    finding.message =
        fmt::format("{} needs the unit that passes signals between cores, which is off for a kernel of type {}",
                    call.api, is_vector ? "AIV_ONLY" : "AIC_ONLY");
    finding.hint = fmt::format("declare KERNEL_TYPE_MIX_{}_1_0", is_vector ? "AIV" : "AIC");
  });
}

void check_batch_mode(Core& core, const Call& call) {
  if (core.chip.launch.batch_scheduled || core.identity.block_count == 1) return;
  core.explain(call.where, rule::kSyncAllBlocks, Severity::kWarning, [&](Finding& finding) {
    finding.message =
        fmt::format("{} needs all {} blocks at once, and can deadlock when another stream holds some cores", call.api,
                    core.identity.block_count);
    finding.hint = "call SetScheduleMode(1) in the tiling function";
  });
}

void check_sync_all_flags(Core& core) {
  if (!core.events.has_synced_all || !core.events.sync_all_flag_used_at) return;
  core.report({"", *core.events.sync_all_flag_used_at}, rule::kCrossCoreDeadlock, Severity::kWarning,
              "this flag is one of {} to {}, which the kernel's SyncAll uses too", kFirstSyncAllFlag, kLastSyncAllFlag);
}

void sync_all(const Call& call, bool vector_only, Pipe pipe, Pipe waiter) {
  Core& core = Core::current();
  if (vector_only && core.kind == CoreKind::kCube) return;
  if (!vector_only && core.chip.mix.cube == 0 && core.soc().core().separate_vector_cores) {
    core.fail(call, rule::kCrossCoreDeadlock, "{}<false> waits for cube cores, and this kernel launches none",
              call.api);
  }
  follow(core, call, Page::kHardwareSyncAll);
  check_kernel_type(core, call, Severity::kWarning);
  core.events.has_synced_all = true;
  check_sync_all_flags(core);
  meet(core, call, vector_only, 0, pipe, waiter);
  check_batch_mode(core, call);
}

void sync_all_through(const Call& call, const View& global, const View& local, int64_t cores, bool clears) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return;
  const int64_t launched = core.identity.block_count * core.identity.sub_block_count;
  const uint64_t used_cores = cores > 0 ? core.within(call, "usedCores", cores, launched) : launched;
  // Each core has a block in both areas.
  const uint64_t bytes = used_cores * arch::kBlockBytes;
  check_meeting_areas(core, call, {global, 0, bytes, local, bytes + (clears ? arch::kBlockBytes : 0)}, !clears);
  core.events.has_block_order = core.events.has_block_order || clears;
  meet(core, call, true, cores);
}

void mailbox(const Call& call, bool post, int64_t block, int64_t id) {
  Core& core = Core::current();
  if (!core.skips_vector_work()) use_mailbox(core, call, post, {Channel::kMailbox, block, id, kOfGroupBarrier}, "");
}

void signal_through(const Call& call, bool post, bool vector_only, const View& global, const View& local, int64_t block,
                    int64_t id) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return;
  require_resident(core, call, core.identity.block_count);
  const int64_t cores = core.identity.block_count * (vector_only ? 1 : 2);
  if (block >= std::max(cores, core.identity.block_count * core.identity.sub_block_count)) {
    core.report(call, rule::kParamRange, Severity::kWarning, "blockIdx of {} is {}, outside 0 to {}", call.api, block,
                cores - 1);
  }
  // Each event has a block for each core. The wait alone may come before its setter has cleared that.
  const uint64_t first_byte =
      (core.within(call, "eventID", id, INT32_MAX) * cores + core.within(call, "blockIdx", block, INT32_MAX)) *
      arch::kBlockBytes;
  const bool has_room = check_meeting_areas(
      core, call, {global, first_byte, first_byte + arch::kBlockBytes, local, arch::kBlockBytes}, post);
  constexpr uint64_t kMaxStrayBytes = 1 << 20;  // a loop may count its ids up for ever
  const auto address = static_cast<int64_t>(global.address + (has_room ? first_byte : first_byte % kMaxStrayBytes));
  use_mailbox(core, call, post, {Channel::kMailbox, address, 0, kOfIbSet},
              fmt::format(" for block {} and event {}", block, id));
}

void keep_block_order(const Call& call, bool notifies) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return;
  if (!core.events.has_block_order) {
    core.report(call, rule::kSyncAllBlocks, Severity::kError,
                "{} reads a workspace that InitDetermineComputeWorkspace has not prepared", call.api);
  }
  const Identity& self = core.identity;
  const int64_t sender = self.block * self.sub_block_count + self.sub_block - (notifies ? 0 : 1);
  if (sender < 0 || sender + 1 == self.block_count * self.sub_block_count) return barrier(call, Pipe::kAll);
  use_mailbox(core, call, notifies, {Channel::kMailbox, sender, 0, kOfBlockOrder}, "");
}

void mark_task(const Call& call, TaskMark mark) {
  Core& core = Core::current();
  if (std::exchange(core.events.has_marked_task[static_cast<size_t>(mark)], true))
    return warn_against_page(call, "comes twice on one core, which hangs a SuperKernel");
  core.turn.take();
  machine::Meeting& callers = core.signals().meetings[{Channel::kEveryCore, static_cast<int64_t>(mark), 0, 0}];
  callers = {.arrivals = callers.arrivals + 1, .api = call.api, .where = call.where};
}

void set_message_state(const Call& call, const void* slot, uint32_t state) {
  Core& core = Core::current();
  barrier(call, Pipe::kAll);
  begin_cross_core(core, call);
  machine::Meeting& message = message_at(core, slot);
  message = {.arrivals = state};
  core.announce(isa::event::Arrived{message.signal, Pipe::kAll, call.api, call.where});
}

uint32_t message_state(const Call& call, const void* slot, uint32_t wanted, bool waits) {
  Core& core = Core::current();
  begin_cross_core(core, call);
  const machine::Meeting& message = message_at(core, slot);
  const auto is_wanted = [&message, wanted] { return (wanted >> message.arrivals & 1) != 0; };
  if (!waits) {
    core.turn.count_look();
    core.turn.take();
  } else if (!core.turn.wait_until(is_wanted)) {
    Finding finding = Finding::at(
        call.where, rule::kCrossCoreDeadlock, Severity::kError,
        fmt::format("{} waits for a message of a cube group, and the core at its other end has returned or waits too",
                    call.api));
    finding.hint = "the callback must free each message, and each queue must be assigned and end with SetQuit";
    core.fail(std::move(finding));
  }
  if (is_wanted()) core.announce(isa::event::Received{message.signal, call.api, call.where});
  return static_cast<uint32_t>(message.arrivals);
}

}  // namespace belay::kernel
