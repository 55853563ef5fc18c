#include "machine/launch.h"

#include <algorithm>
#include <chrono>

#include "machine/constants.h"
#include "machine/core.h"
#include "machine/fault_trap.h"
#include "machine/own_failure.h"
#include "timing/recording.h"

namespace belay::machine {
namespace {

using isa::KernelType;

// What the hooks have not seen: code built without them, and the C library.
void report_raw_overruns(const Chip& chip) {
  for (const auto& [buffer, role, contents, rank] : chip.launch.buffers) {
    if (buffer->is_closed()) continue;
    const bool in_margin = buffer->is_margin_written();
    const bool in_slack = chip.launch.checks != check::Level::kOff && buffer->is_slack_written() &&
                          std::ranges::count(chip.slack_copied_into, buffer) == 0;
    buffer->reset_surroundings();  // or the next kernel would get the blame too
    if (!in_margin && !in_slack) continue;
    chip.launch.on_finding(
        Finding::at({}, role == isa::Role::kWorkspace ? rule::kWorkspaceOutOfBounds : rule::kGmOutOfBounds,
                    in_margin ? Severity::kError : Severity::kWarning,
                    fmt::format("the kernel wrote through a raw pointer just outside {}, which has {} bytes",
                                buffer->name(), buffer->host().size())));
  }
}

void report_signals_left(const Chip& chip, const Signals& signals) {
  std::vector<Finding> findings;
  const auto report = [&](const Meeting& left, std::string_view fate) {
    if (left.api == nullptr) return;
    Finding finding = Finding::at(left.where, rule::kFlagUnpaired, Severity::kWarning,
                                  fmt::format("the signal of this {} {} when the kernel ends", left.api, fate));
    finding.hint = "every set needs its wait, on each core that it reaches; what is left over meets the next kernel";
    if (std::ranges::count(findings, finding) == 0) findings.push_back(std::move(finding));
  };
  const int64_t cores = int64_t{chip.launch.block_dim} * (chip.mix.cube + chip.mix.vector);
  for (const auto& [key, meeting] : signals.meetings) {
    const auto channel = std::get<Channel>(key);
    if (channel != Channel::kEveryCore) {
      report(meeting, channel == Channel::kFlag ? "still waits for other cores' sets" : "is still set");
    } else if (meeting.arrivals != cores) {
      findings.push_back(Finding::at(
          meeting.where, rule::kBeyondCann, Severity::kWarning,
          fmt::format("{} comes on {} of {} cores, which hangs a SuperKernel", meeting.api, meeting.arrivals, cores)));
    }
  }
  for (const auto& [key, raised] : signals.flags_raised) {
    if (!raised.empty()) report(raised.back(), "is still set");
  }
  for (Finding& finding : findings) chip.launch.on_finding(std::move(finding));
}

}  // namespace

CoreMix core_mix(KernelType type, const arch::Soc& soc) {
  if (!soc.core().separate_vector_cores) return {0, 1};
  switch (type) {
    case KernelType::kCubeOnly:
    case KernelType::kMixCube: return {1, 0};
    case KernelType::kMix1To1: return {1, 1};
    case KernelType::kMix1To2: return {1, 2};
    default: return {0, 1};
  }
}

uint32_t resident_blocks(KernelType type, const arch::Soc& soc) {
  return core_mix(type, soc).cube != 0 ? soc.cube_cores : soc.vector_cores();
}

Result<LaunchTotals> run(const Launch& launch, CoreMain core_main) {
  spare_address_space();
  const CoreMix mix = core_mix(launch.type, *launch.soc);
  const size_t block_cores = mix.cube + mix.vector;
  const uint32_t resident = resident_blocks(launch.type, *launch.soc);
  const size_t cores = size_t{launch.ranks} * launch.block_dim * block_cores + launch.groups.size();
  // Blocks that wait for a physical core cannot communicate, so such ranks may run one after another.
  Scheduler scheduler({.task_count = cores,
                       .resident_limit = launch.block_dim <= resident ? cores : resident * block_cores,
                       .jobs = std::min<size_t>(launch.has_hooks ? launch.jobs : 1, cores),
                       .run_ahead_after = launch.run_ahead_after,
                       .reuses_threads = !launch.constants.empty() && !are_beside_thread_locals(launch.constants)});
  Chip chip(launch, scheduler);
  // A core's first try would leave its traces in a recording.
  chip.may_restart_cores =
      !scheduler.is_serial() && launch.recording == nullptr && chip.buffer_with_role(isa::Role::kAllocation) != nullptr;
  if (launch.recording != nullptr)
    launch.recording->begin({launch.soc, mix.cube, mix.vector, launch.block_dim, resident});
  const FaultTrap trap(scheduler);

  const auto start = std::chrono::steady_clock::now();
  const Status ran = scheduler.run(
      [&](Scheduler::Task& task) {
        while (!core_main({chip, task.index(), task})) continue;
      },
      launch.on_progress);
  if (launch.checks != check::Level::kOff && !scheduler.is_stopping()) {
    chip.history.finish();
    for (const Signals& signals : chip.signals) report_signals_left(chip, signals);
  }
  if (launch.recording != nullptr && !scheduler.is_stopping()) launch.recording->note_completion();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  if (!ran) return ran.failure();
  report_raw_overruns(chip);
  if (launch.on_end && !scheduler.is_stopping()) {
    launch.on_end([&](const DeviceBuffer& buffer, uint64_t offset_bytes) {
      return chip.history.last_store(reinterpret_cast<uint64_t>(buffer.device()), offset_bytes);
    });
  }
  return LaunchTotals{elapsed.count(), chip.instructions};
}

uint32_t current_rank() { return Core::current_or_null()->rank; }

const char* current_core_name() {
  const Core* core = Core::current_or_null();
  return core == nullptr ? "" : core->name.c_str();
}

}  // namespace belay::machine
