#include "kernel/cross_core.h"

#include "base/arithmetic.h"
#include "belay/abi/kernel/special_calls.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using machine::Channel;

constexpr uint32_t kCrossCoreIds = 16;
constexpr size_t kMaxFlagCount = 15;
constexpr uint32_t kFirstSyncAllFlag = 11;
constexpr uint32_t kLastSyncAllFlag = 14;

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

// The cores that one CrossCoreSetFlag must be matched by, and those that it then releases.
struct FlagGroup {
  int64_t key;
  int64_t senders;
  std::vector<size_t> receivers;
};

FlagGroup flag_group(const Core& core, uint8_t mode) {
  const machine::CoreMix mix = core.chip.mix;
  const size_t group_size = mix.cube + mix.vector;
  const bool from_cube = core.kind == CoreKind::kCube;
  const bool to_cube = mode == 2 ? !from_cube : from_cube;
  const int64_t blocks = mode == 0 ? core.identity.block_count : 1;
  FlagGroup group{((mode == 0 ? 0 : core.identity.block) * 3 + mode) * 2 + (from_cube ? 1 : 0),
                  blocks * (from_cube ? mix.cube : mix.vector),
                  {}};
  const size_t first = mode == 0 ? 0 : core.identity.block * group_size;
  for (size_t index = first; index < first + blocks * group_size; ++index) {
    if ((index % group_size < mix.cube) == to_cube) group.receivers.push_back(index);
  }
  return group;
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

void check_authors_flag(Core& core, const Call& call, uint32_t id) {
  check_kernel_type(core, call, Severity::kError);
  if (id >= kFirstSyncAllFlag && id <= kLastSyncAllFlag) core.events.sync_all_flag_used_at = call.where;
  check_sync_all_flags(core);
  if (id < 2 * core.cube.matmul_objects) {
    core.report(call, rule::kCrossCoreDeadlock, Severity::kWarning,
                "{} uses flag {}, and the kernel's Matmul objects use 0 to {}", call.api, id,
                2 * core.cube.matmul_objects - 1);
  }
}

// Whether the core has sent so many of one flag that nobody has met or taken, that it must be doing so for ever.
bool floods_flag(const Core& core, const FlagGroup& group, uint32_t id, int64_t round) {
  constexpr int64_t kMaxBacklog = 1024;
  const machine::Chip& chip = core.chip;
  return chip.meetings.contains({Channel::kFlag, group.key, id, round - kMaxBacklog}) ||
         std::ranges::any_of(group.receivers, [&](size_t receiver) {
           const auto raised = chip.flags_raised.find({Channel::kFlag, receiver, id, 0});
           return raised != chip.flags_raised.end() && std::ssize(raised->second) >= kMaxBacklog;
         });
}

void meet(Core& core, const Call& call, bool vector_only, int64_t cores) {
  const machine::CoreMix mix = core.chip.mix;
  const int64_t per_block = mix.vector + (vector_only ? 0 : mix.cube);
  const int64_t expected = cores > 0 ? cores : core.identity.block_count * per_block;
  require_resident(core, call, divide_up(expected, per_block));
  barrier(call, Pipe::kAll);
  begin_cross_core(core, call);
  machine::Meeting& meeting = core.chip.meetings[{Channel::kSyncAll, expected, vector_only ? 1 : 0, 0}];
  if (meeting.arrivals % expected == 0) meeting.signal = {};
  core.announce(isa::event::Arrived{meeting.signal, Pipe::kAll, call.api, call.where});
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
  core.announce(isa::event::Received{signal, call.api, call.where});
}

// Each core has a block in both areas. The meeting itself needs neither here.
void check_meeting_areas(Core& core, const Call& call, const View& global, const View& local, uint64_t cores,
                         bool clears) {
  const uint64_t bytes = cores * arch::kBlockBytes;
  const isa::Region region = core.operand(global, {}).buffer;
  const uint64_t offset_bytes = global.address - region.begin;
  const uint64_t global_room_bytes = region.bytes - std::min(offset_bytes, region.bytes);
  const uint64_t local_room_bytes =
      local.buffer_bytes - std::min<uint64_t>(local.address - local.buffer_begin, local.buffer_bytes);
  const bool has_room = std::min(global_room_bytes, local_room_bytes) >= bytes;
  core.turn.take();
  if (!has_room) {
    core.report(call, rule::kSyncAllBlocks, Severity::kError,
                "{} of {} cores needs {} bytes in each of its areas, and has {} in global memory and {} in UB",
                call.api, cores, bytes, global_room_bytes, local_room_bytes);
  }
  const bool needs_zeros = has_room && !clears;
  std::vector<uint8_t> area(bytes);
  if (needs_zeros) core.turn.read(global.address, area.data(), bytes);
  core.announce(isa::event::MeetsIn{region, offset_bytes, bytes, needs_zeros,
                                    std::ranges::count(area, 0) == std::ssize(area), call.api, call.where});
}

// A cube group's message is a mailbox whose count is its state.
machine::Meeting& message_at(Core& core, const void* slot) {
  return core.chip.meetings[{Channel::kMailbox, reinterpret_cast<int64_t>(slot), 0, 1}];
}

}  // namespace

void sync_all(const Call& call, bool vector_only, int64_t cores) {
  Core& core = Core::current();
  if (vector_only && core.kind == CoreKind::kCube) return;
  if (!vector_only && core.chip.mix.cube == 0 && core.soc().core().separate_vector_cores) {
    core.fail(call, rule::kCrossCoreDeadlock, "{}<false> waits for cube cores, and this kernel launches none",
              call.api);
  }
  check_kernel_type(core, call, Severity::kWarning);
  core.events.has_synced_all = true;
  check_sync_all_flags(core);
  meet(core, call, vector_only, cores);
  check_batch_mode(core, call);
}

void sync_all_through(const Call& call, const View& global, const View& local, int64_t cores, bool clears) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return;
  const int64_t launched = core.identity.block_count * core.identity.sub_block_count;
  const uint64_t used_cores = cores > 0 ? core.within(call, "usedCores", cores, launched) : launched;
  if (core.chip.launch.checks != check::Level::kOff) check_meeting_areas(core, call, global, local, used_cores, clears);
  meet(core, call, true, cores);
}

void cross_core_set(const Call& call, uint8_t mode, uint32_t id, Pipe pipe) {
  Core& core = Core::current();
  if (mode > 2) unsupported(call, "only modes 0, 1 and 2 are modelled");
  if (mode == 0) require_resident(core, call, core.identity.block_count);
  check_authors_flag(core, call, id % kCrossCoreIds);
  if (mode == 0) check_batch_mode(core, call);
  if (pipe == Pipe::kScalar || pipe == Pipe::kAll) {
    core.report(call, rule::kCrossCoreDeadlock, Severity::kError,
                "{} cannot take PIPE_{}; name the pipe whose work the other cores wait for", call.api,
                isa::name_of(pipe));
  }
  send_flag(core, call, mode, id, pipe, true);
}

void cross_core_wait(const Call& call, uint32_t id) {
  check_authors_flag(Core::current(), call, id % kCrossCoreIds);
  await_flag(Core::current(), call, id);
}

void send_flag(Core& core, const Call& call, uint8_t mode, uint32_t id, Pipe pipe, bool checks_count) {
  id %= kCrossCoreIds;
  begin_cross_core(core, call);
  const FlagGroup group = flag_group(core, mode);
  // A sender may be several rounds ahead of the others, so arrivals are counted round by round.
  machine::Chip& chip = core.chip;
  int64_t& round = chip.flags_sent[{Channel::kFlag, core.index, id, mode}];
  if (checks_count && floods_flag(core, group, id, round)) {
    core.turn.pause_until({});
    core.turn.take();
    if (floods_flag(core, group, id, round)) {
      return core.report(call, rule::kCrossCoreDeadlock, Severity::kError,
                         "{} sets flag {} again and again while no core takes it, and its counter holds only {}",
                         call.api, id, kMaxFlagCount);
    }
  }
  const machine::SignalKey key{Channel::kFlag, group.key, id, round++};
  machine::Meeting& meeting = chip.meetings[key];
  core.announce(isa::event::Arrived{meeting.signal, pipe, call.api, call.where});
  if (++meeting.arrivals < group.senders) return;
  for (const size_t receiver : group.receivers) {
    auto& raised = chip.flags_raised[{Channel::kFlag, receiver, id, 0}];
    raised.push_back(meeting.signal);
    if (raised.size() <= kMaxFlagCount || !checks_count) continue;
    core.explain(call.where, rule::kCrossCoreDeadlock, Severity::kError, [&](Finding& finding) {
      finding.message = fmt::format(
          "{} can raise flag {} of {} more than {} times before that core waits, and its counter holds no more",
          call.api, id, chip.core_name(receiver), kMaxFlagCount);
      finding.hint = "have the receiver answer with a flag of its own, and wait for that before running further ahead";
    });
  }
  chip.meetings.erase(key);
}

void await_flag(Core& core, const Call& call, uint32_t id) {
  begin_cross_core(core, call);
  auto& raised = core.chip.flags_raised[{Channel::kFlag, core.index, id % kCrossCoreIds, 0}];
  if (!core.turn.wait_until([&raised] { return !raised.empty(); })) {
    core.fail(call, rule::kCrossCoreDeadlock,
              "{} waits for flag {}, and every core that could set it has returned or waits too", call.api, id);
  }
  core.announce(isa::event::Received{raised.front(), call.api, call.where});
  raised.pop_front();
}

void mailbox(const Call& call, bool post, int64_t block, int64_t id) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return;
  barrier(call, Pipe::kAll);
  begin_cross_core(core, call);
  constexpr int64_t kMaxBoxes = 1 << 14;  // for each block; a loop may count its ids up for ever
  machine::Meeting& box = core.chip.meetings[{Channel::kMailbox, block, id % kMaxBoxes, 0}];
  const int64_t wanted = post ? 0 : 1;
  if (!core.turn.wait_until([&box, wanted] { return box.arrivals == wanted; })) {
    core.fail(call, rule::kCrossCoreDeadlock,
              "{} for block {} and event {} waits for a core that has returned or waits too", call.api, block, id);
  }
  box.arrivals = 1 - wanted;
  // A post waits for the box to be emptied, so order runs both ways.
  core.announce(isa::event::Received{box.signal, call.api, call.where});
  box.signal.meeting.reset();
  core.announce(isa::event::Arrived{box.signal, Pipe::kAll, call.api, call.where});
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
