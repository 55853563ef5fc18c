// CrossCoreSetFlag and CrossCoreWaitFlag.
#include "kernel/cross_core.h"
#include "kernel/pages.h"
#include "kernel/parcels.h"

namespace belay::kernel {
namespace {

using machine::Channel;

// A mode between a cube core and one of its vector cores. Its flags are others than those of modes 0 to 2.
constexpr uint8_t kToOneCore = 4;
constexpr size_t kMaxFlagCount = 15;

// The cores that one CrossCoreSetFlag must be matched by, and those that it then releases.
struct FlagGroup {
  int64_t key;
  int64_t senders;
  std::vector<size_t> receivers;
  uint32_t id;  // of the receivers' counter
};

bool has_flags_to_one_core(const Core& core) {
  return isa::row_of(Page::kFlagToOneCore).socs[core.soc().arch()] == isa::Standing::kListed;
}

// In mode 4 a cube core has a range of ids for each of its vector cores.
uint32_t counter_of(const Core& core, uint8_t mode, uint32_t id) {
  if (mode != kToOneCore) return id % kCrossCoreIds;
  return kCrossCoreIds + id % (core.kind == CoreKind::kCube ? 2 * kCrossCoreIds : kCrossCoreIds);
}

FlagGroup group_of_two(const Core& core, uint32_t id) {
  const size_t cube = core.identity.block * (core.chip.mix.cube + core.chip.mix.vector);
  const bool from_cube = core.kind == CoreKind::kCube;
  const size_t receiver = from_cube ? cube + 1 + id / kCrossCoreIds % 2 : cube;
  const auto first_id = static_cast<uint32_t>(kCrossCoreIds * (1 + core.identity.sub_block));
  return {-1 - static_cast<int64_t>(receiver), 1, {receiver}, first_id + id % kCrossCoreIds};
}

FlagGroup flag_group(const Core& core, uint8_t mode, uint32_t id) {
  if (mode == kToOneCore) return group_of_two(core, id);
  const machine::CoreMix mix = core.chip.mix;
  const size_t group_size = mix.cube + mix.vector;
  const bool from_cube = core.kind == CoreKind::kCube;
  const bool to_cube = mode == 2 ? !from_cube : from_cube;
  const int64_t blocks = mode == 0 ? core.identity.block_count : 1;
  FlagGroup group{((mode == 0 ? 0 : core.identity.block) * 3 + mode) * 2 + (from_cube ? 1 : 0),
                  blocks * (from_cube ? mix.cube : mix.vector),
                  {},
                  counter_of(core, mode, id)};
  const size_t first = mode == 0 ? 0 : core.identity.block * group_size;
  for (size_t index = first; index < first + blocks * group_size; ++index) {
    if ((index % group_size < mix.cube) == to_cube) group.receivers.push_back(index);
  }
  return group;
}

void check_authors_flag(Core& core, const Call& call, uint32_t id) {
  follow(core, call, Page::kCrossCoreFlag);
  check_kernel_type(core, call, Severity::kError);
  if (id >= kFirstSyncAllFlag && id <= kLastSyncAllFlag) core.events.sync_all_flag_used_at = call.where;
  check_sync_all_flags(core);
  if (id < 2 * core.cube.matmul_objects) {
    core.report(call, rule::kCrossCoreDeadlock, Severity::kWarning,
                "{} uses flag {}, and the kernel's Matmul objects use 0 to {}", call.api, id,
                2 * core.cube.matmul_objects - 1);
  }
}

// All modes share one counter for each id, so a wait could take the other mode's signal.
void check_one_mode(Core& core, const Call& call, uint8_t mode, uint32_t id) {
  EventIds::OwnSets& own = core.events.own_sets[id];
  if (own.unawaited != 0 && own.mode != mode) {
    core.report(call, rule::kCrossCoreDeadlock, Severity::kWarning,
                "{} uses flag {} in mode {}, before the wait for that flag in mode {}", call.api, id, mode, own.mode);
  }
  if (mode != 2) own = {mode, own.unawaited + 1};
}

// Whether the core has sent so many of one flag that nobody has met or taken, that it must be doing so for ever.
bool floods_flag(const Core& core, const FlagGroup& group, int64_t round) {
  constexpr int64_t kMaxBacklog = 1024;
  const machine::Signals& signals = core.signals();
  return signals.meetings.contains({Channel::kFlag, group.key, group.id, round - kMaxBacklog}) ||
         std::ranges::any_of(group.receivers, [&](size_t receiver) {
           const auto raised = signals.flags_raised.find({Channel::kFlag, receiver, group.id, 0});
           return raised != signals.flags_raised.end() && std::ssize(raised->second) >= kMaxBacklog;
         });
}

}  // namespace

void cross_core_set(const Call& call, uint8_t mode, uint32_t id, Pipe pipe) {
  Core& core = Core::current();
  if (mode == kToOneCore) {
    if (!has_flags_to_one_core(core)) return follow(core, call, Page::kFlagToOneCore), core.turn.stop();
    if (core.chip.launch.type != isa::KernelType::kMix1To2)
      core.fail(call, rule::kCrossCoreDeadlock, "{} in mode 4 needs a kernel of type MIX_AIC_1_2", call.api);
  } else if (mode > 2) {
    core.fail(call, rule::kParamRange, "modeId of {} is {}; the modes are 0, 1, 2 and 4", call.api, mode);
  } else {
    check_authors_flag(core, call, id % kCrossCoreIds);
    check_one_mode(core, call, mode, id % kCrossCoreIds);
  }
  if (mode == 0) require_resident(core, call, core.identity.block_count);
  if (mode == 0) check_batch_mode(core, call);
  if ((pipe == Pipe::kScalar && mode != kToOneCore) || pipe == Pipe::kAll) {
    core.report(call, rule::kCrossCoreDeadlock, Severity::kError,
                "{} cannot take PIPE_{}; name the pipe whose work the other cores wait for", call.api,
                isa::name_of(pipe));
  }
  send_flag(core, call, mode, id, pipe, true);
}

void cross_core_wait(const Call& call, uint32_t id, uint8_t mode, Pipe waiter) {
  Core& core = Core::current();
  // A chip without mode 4 ignores the mode of a wait.
  if (!has_flags_to_one_core(core)) mode = 0;
  if (mode != kToOneCore) {
    check_authors_flag(core, call, id % kCrossCoreIds);
    EventIds::OwnSets& own = core.events.own_sets[id % kCrossCoreIds];
    if (own.unawaited != 0) --own.unawaited;
  }
  await_flag(core, call, id, mode, core.has(arch::kWaitsByPipe) ? waiter : Pipe::kAll);
}

void send_flag(Core& core, const Call& call, uint8_t mode, uint32_t id, Pipe pipe, bool is_authors) {
  begin_cross_core(core, call);
  const FlagGroup group = flag_group(core, mode, id);
  // A sender may be several rounds ahead of the others, so arrivals are counted round by round.
  machine::Signals& signals = core.signals();
  int64_t& round = signals.flags_sent[{Channel::kFlag, core.place, counter_of(core, mode, id), mode}];
  if (is_authors && floods_flag(core, group, round)) {
    core.turn.pause_until({});
    core.turn.take();
    if (floods_flag(core, group, round)) {
      return core.report(call, rule::kCrossCoreDeadlock, Severity::kError,
                         "{} sets flag {} again and again while no core takes it, and its counter holds only {}",
                         call.api, id, kMaxFlagCount);
    }
  }
  const machine::SignalKey key{Channel::kFlag, group.key, group.id, round++};
  machine::Meeting& meeting = signals.meetings[key];
  core.announce(isa::event::Arrived{meeting.signal, pipe, call.api, call.where});
  if (is_authors) std::tie(meeting.api, meeting.where) = std::tie(call.api, call.where);
  if (++meeting.arrivals < group.senders) return;
  for (const size_t receiver : group.receivers) {
    auto& raised = signals.flags_raised[{Channel::kFlag, receiver, group.id, 0}];
    raised.push_back(meeting);
    if (raised.size() <= kMaxFlagCount || !is_authors) continue;
    core.explain(call.where, rule::kCrossCoreDeadlock, Severity::kError, [&](Finding& finding) {
      finding.message = fmt::format(
          "{} can raise flag {} of {} more than {} times before that core waits, and its counter holds no more",
          call.api, id, core.chip.core_name(core.index - core.place + receiver), kMaxFlagCount);
      finding.hint = "have the receiver answer with a flag of its own, and wait for that before running further ahead";
    });
  }
  signals.meetings.erase(key);
}

void await_flag(Core& core, const Call& call, uint32_t id, uint8_t mode, Pipe waiter) {
  begin_cross_core(core, call);
  auto& raised = core.signals().flags_raised[{Channel::kFlag, core.place, counter_of(core, mode, id), 0}];
  if (!core.turn.wait_until([&raised] { return !raised.empty(); })) {
    core.fail(call, rule::kCrossCoreDeadlock,
              "{} waits for flag {}, and every core that could set it has returned or waits too", call.api, id);
  }
  take_in_parcels(core);
  core.announce(isa::event::Received{raised.front().signal, call.api, call.where, waiter});
  raised.pop_front();
}

}  // namespace belay::kernel
