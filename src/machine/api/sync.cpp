// Barriers and flags within a core, and waits between cores.
#include <bit>

#include "machine/vector_unit.h"

namespace belay::kernel {
namespace {

using machine::Channel;
using machine::Core;
using machine::CoreKind;

constexpr uint32_t kCrossCoreIds = 16;

void begin_cross_core(Core& core, const Call& call) {
  core.issue(machine::instruction_for(call, Opcode::kCrossCore, Pipe::kAll));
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

}  // namespace

void barrier(const Call& call, Pipe pipe) {
  Core& core = Core::current();
  if (pipe == Pipe::kScalar) core.report(call, rule::kEventLimit, Severity::kError, "{} cannot take PIPE_S", call.api);
  core.issue(machine::instruction_for(call, Opcode::kBarrier, pipe));
}

void flag(const Call& call, Opcode opcode, Pipe from, Pipe to, int64_t id) {
  const bool sets = opcode == Opcode::kSetFlag;
  isa::Instruction instruction = machine::instruction_for(call, opcode, sets ? from : to);
  instruction.other_pipe = sets ? to : from;
  instruction.event = id;
  Core::current().issue(instruction);
}

int8_t free_event(const Call& call, Pipe from, Pipe to, bool reserve) {
  Core& core = Core::current();
  uint8_t& reserved = core.control.reserved_events[{from, to}];
  const int id = std::countr_one(reserved);
  if (id == arch::kEventIds)
    core.fail(call, rule::kEventLimit, "{} finds all {} ids of this event type taken; a ReleaseEventID is missing",
              call.api, id);
  if (reserve) reserved |= 1U << id;
  return static_cast<int8_t>(id);
}

void release_event(Pipe from, Pipe to, int64_t id) {
  Core::current().control.reserved_events[{from, to}] &= ~(1U << static_cast<uint64_t>(id) % arch::kEventIds);
}

void sync_all(const Call& call, bool vector_only, int64_t cores) {
  Core& core = Core::current();
  if (vector_only && core.kind == CoreKind::kCube) return;
  const machine::CoreMix mix = core.chip.mix;
  if (!vector_only && mix.cube == 0 && core.soc().core().separate_vector_cores) {
    core.fail(call, rule::kCrossCoreDeadlock, "{}<false> waits for cube cores, and this kernel launches none",
              call.api);
  }
  const int64_t per_block = mix.vector + (vector_only ? 0 : mix.cube);
  const int64_t meeting = cores > 0 ? cores : core.identity.block_count * per_block;
  require_resident(core, call, (meeting + per_block - 1) / per_block);
  begin_cross_core(core, call);
  int64_t& arrivals = core.chip.signals[{Channel::kSyncAll, meeting, vector_only ? 1 : 0, 0}];
  const int64_t needed = (arrivals++ / meeting + 1) * meeting;
  if (!core.turn.pause_until([&arrivals, needed] { return arrivals >= needed; })) {
    core.fail(call, rule::kCrossCoreDeadlock,
              "{} waits for {} cores and only {} come; the others have returned or wait elsewhere", call.api, meeting,
              meeting - (needed - arrivals));
  }
}

void sync_all_through(const Call& call, const View& global, const View& local, int64_t cores) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return;
  const int64_t launched = core.identity.block_count * core.identity.sub_block_count;
  const uint64_t meeting = cores > 0 ? core.within(call, "usedCores", cores, launched) : launched;
  // Each core has a block in both areas. They are shown to the checker; the meeting itself needs neither.
  const isa::Lanes lanes = isa::Lanes::rows(1, meeting * arch::kBlockBytes);
  const isa::Operand areas[] = {core.operand(local, lanes, 8), core.operand(global, lanes, 8)};
  core.issue(machine::instruction_for(call, Opcode::kCrossCore, Pipe::kAll, areas));
  sync_all(call, true, cores);
}

void cross_core_set(const Call& call, uint8_t mode, uint32_t id) {
  Core& core = Core::current();
  if (mode > 2) unsupported(call, "only modes 0, 1 and 2 are modelled");
  if (mode == 0) require_resident(core, call, core.identity.block_count);
  begin_cross_core(core, call);
  id %= kCrossCoreIds;
  const FlagGroup group = flag_group(core, mode);
  // A sender may be several rounds ahead of the others, so arrivals are counted round by round.
  auto& signals = core.chip.signals;
  const int64_t round = signals[{Channel::kFlagsSent, core.index, id, mode}]++;
  const machine::SignalKey arrivals{Channel::kFlagArrival, group.key, id, round};
  if (++signals[arrivals] < group.senders) return;
  signals.erase(arrivals);
  for (const size_t receiver : group.receivers) ++signals[{Channel::kFlag, receiver, id, 0}];
}

void cross_core_wait(const Call& call, uint32_t id) {
  Core& core = Core::current();
  begin_cross_core(core, call);
  int64_t& raised = core.chip.signals[{Channel::kFlag, core.index, id % kCrossCoreIds, 0}];
  if (!core.turn.wait_until([&raised] { return raised > 0; })) {
    core.fail(call, rule::kCrossCoreDeadlock,
              "{} waits for flag {}, and every core that could set it has returned or waits too", call.api, id);
  }
  --raised;
}

void mailbox(const Call& call, bool post, int64_t block, int64_t id) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return;
  begin_cross_core(core, call);
  int64_t& full = core.chip.signals[{Channel::kMailbox, block, id, 0}];
  const int64_t wanted = post ? 0 : 1;
  if (!core.turn.wait_until([&full, wanted] { return full == wanted; })) {
    core.fail(call, rule::kCrossCoreDeadlock,
              "{} for block {} and event {} waits for a core that has returned or waits too", call.api, block, id);
  }
  full = 1 - wanted;
}

}  // namespace belay::kernel
