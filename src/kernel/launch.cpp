#include "kernel/launch.h"

#include <utility>

#include "belay/abi/kernel/special_calls.h"
#include "kernel/core.h"
#include "kernel/debugger_view.h"

namespace belay::kernel {
namespace {

// A library's initialisers run on the thread that loads it.
thread_local Declarations pending_declarations;

}  // namespace

Result<machine::LaunchTotals> run(const machine::Launch& launch) {
  return machine::run(launch, [](const machine::Seat& seat) {
    Core core(seat);
    const ShownToDebugger shown(core);
    return core.run();
  });
}

Declarations exchange_declarations(Declarations next) { return std::exchange(pending_declarations, std::move(next)); }

bool declare_kernel_type(bool for_this_key, isa::KernelType type) {
  (for_this_key ? pending_declarations.type_for_key : pending_declarations.default_type) = type;
  return true;
}

bool declare_typed_key(uint64_t key) { return pending_declarations.typed_keys.insert(key).second; }

bool declare_use(Use use) { return pending_declarations.uses.insert(use).second; }

bool declare_tiling_key(uint64_t key) { return pending_declarations.tiling_keys.insert(key).second; }

Identity identity() { return Core::current().identity; }

int64_t system_cycle(const Call& call) {
  Core& core = Core::current();
  const auto count = static_cast<int64_t>(core.instruction_count());
  // Another clock that only goes forward.
  return core.approximations.meet(isa::Accuracy::kClock, call.api, call.where) ? 3 * count + 1001 : count;
}

uint8_t* system_workspace() {
  const machine::Binding* workspace =
      Core::current().chip.buffer_with_role(isa::Role::kWorkspace, machine::current_rank());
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
  // Nothing says which of a program's allocations holds the tiling.
  if (binding == nullptr || (binding->role != isa::Role::kTiling && binding->role != isa::Role::kAllocation)) {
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
