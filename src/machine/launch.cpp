#include "machine/launch.h"

#include <algorithm>
#include <chrono>

#include "machine/core.h"
#include "machine/fault_trap.h"
#include "machine/own_failure.h"
#include "timing/recording.h"

namespace belay::machine {
namespace {

using isa::KernelType;

Declarations& pending_declarations() {
  static Declarations declarations;
  return declarations;
}

void report_raw_overruns(const Chip& chip) {
  for (const auto& [buffer, role, contents] : chip.launch.buffers) {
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

Result<LaunchTotals> run(const Launch& launch) {
  spare_address_space();
  Chip chip(launch, [&chip](Scheduler::Task& task) {
    const SignalStack stack;
    Core(chip, task).run();
  });
  if (launch.recording != nullptr) {
    launch.recording->begin(
        {launch.soc, chip.mix.cube, chip.mix.vector, launch.block_dim, resident_blocks(launch.type, *launch.soc)});
  }
  const FaultTrap trap(chip);
  chip.lock_buffers();

  const auto start = std::chrono::steady_clock::now();
  const Status ran = chip.scheduler.run(launch.on_progress);
  if (launch.checks != check::Level::kOff && !chip.scheduler.is_stopping()) chip.history.finish();
  if (launch.recording != nullptr && !chip.scheduler.is_stopping()) launch.recording->note_completion();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  for (const Binding& binding : launch.buffers) chip.unlock(binding);
  if (!ran) return ran.failure();
  report_raw_overruns(chip);
  if (launch.on_end && !chip.scheduler.is_stopping()) {
    launch.on_end([&](const DeviceBuffer& buffer, uint64_t offset_bytes) {
      return chip.history.last_store(reinterpret_cast<uint64_t>(buffer.device()), offset_bytes);
    });
  }
  return LaunchTotals{elapsed.count(), chip.instructions};
}

const char* current_core_name() {
  const Core* core = Core::current_or_null();
  return core == nullptr ? "" : core->name.c_str();
}

KernelType Declarations::type() const {
  using kernel::Use;
  if (type_for_key || default_type) return type_for_key ? *type_for_key : *default_type;
  if (uses.contains(Use::kMatmulClient)) return KernelType::kMix1To2;
  if (!uses.contains(Use::kCube)) return KernelType::kVectorOnly;
  return uses.contains(Use::kVector) ? KernelType::kMix1To2 : KernelType::kCubeOnly;
}

Declarations take_declarations() { return std::exchange(pending_declarations(), {}); }

}  // namespace belay::machine

namespace belay::kernel {

using machine::Core;

bool declare_kernel_type(bool for_this_key, isa::KernelType type) {
  machine::Declarations& declarations = machine::pending_declarations();
  (for_this_key ? declarations.type_for_key : declarations.default_type) = type;
  return true;
}

bool declare_use(Use use) { return machine::pending_declarations().uses.insert(use).second; }

bool declare_tiling_key(uint64_t key) { return machine::pending_declarations().tiling_keys.insert(key).second; }

const Identity& identity() { return Core::current().identity; }

uint64_t instruction_count() { return Core::current().instruction_count(); }

uint8_t* system_workspace() {
  const machine::Binding* workspace = Core::current().chip.buffer_with_role(isa::Role::kWorkspace);
  return workspace == nullptr ? nullptr : workspace->buffer->device();
}

uint8_t* user_workspace() {
  uint8_t* system = system_workspace();
  return system == nullptr ? nullptr : system + Core::current().soc().core().system_workspace_bytes;
}

void load_tiling(const Call& call, void* into, const void* tiling, uint64_t offset_bytes, uint64_t bytes) {
  Core& core = Core::current();
  const uint64_t address = reinterpret_cast<uint64_t>(tiling) + offset_bytes;
  const machine::Binding* binding = core.chip.buffer_near(address);
  if (binding == nullptr || binding->role != isa::Role::kTiling) {
    core.fail(call, rule::kTilingResultInvalid,
              "{} is given {}, not the tiling data; a kernel's arguments run inputs, outputs, workspace, tiling",
              call.api, binding == nullptr ? "an unknown pointer" : binding->buffer->name());
  }
  const uint64_t end_bytes = address - reinterpret_cast<uint64_t>(binding->buffer->device()) + bytes;
  if (end_bytes > binding->buffer->host().size()) {
    core.reporter.report(call.where, rule::kTilingResultInvalid, Severity::kError,
                         "{} reads {} bytes of tiling data, and the tiling function stored {}", call.api, end_bytes,
                         binding->buffer->host().size());
  }
  if (into != nullptr) core.turn.read(address, static_cast<uint8_t*>(into), bytes);
}

}  // namespace belay::kernel
