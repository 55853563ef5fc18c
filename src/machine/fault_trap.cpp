#include "machine/fault_trap.h"

#include <algorithm>

#include "machine/core.h"
#include "timing/recording.h"

namespace belay::machine {
namespace {

constexpr size_t kSignalStackBytes = size_t{96} << 10;

std::atomic<FaultTrap*> active_trap = nullptr;

void admit_raw_access(Core& core, const Binding& binding, uint64_t address) {
  core.chip.serialize();
  binding.buffer->fills_on_demand() ? binding.buffer->open_chunk(address) : core.chip.unlock(binding);
  const isa::Region region = region_of(binding);
  core.chip.history.note_raw_access(region.begin);
  if (timing::Recording* recording = core.chip.launch.recording) recording->look_at(timing::Places::of(region));
  if (check::is_written_by_design(binding.role) || address - region.begin >= region.bytes) return;
  core.reporter.report({}, rule::kInputWritten, Severity::kError,
                       "a raw pointer or a reference writes byte {} of {}, which a kernel may only read",
                       address - region.begin, region.name);
}

}  // namespace

FaultTrap::FaultTrap(Chip& chip) : chip_(chip) {
  active_trap = this;
  struct sigaction action {};
  action.sa_sigaction = &FaultTrap::handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (size_t i = 0; i < kFaultSignals.size(); ++i) sigaction(kFaultSignals[i], &action, &previous_[i]);
}

FaultTrap::~FaultTrap() {
  for (size_t i = 0; i < kFaultSignals.size(); ++i) sigaction(kFaultSignals[i], &previous_[i], nullptr);
  active_trap = nullptr;
}

// Locks are safe here: a fault is synchronous, and comes from the author's code, which holds none of ours.
void FaultTrap::handle(int signal, siginfo_t* info, void* context) {
  FaultTrap& trap = *active_trap;
  Chip& chip = trap.chip_;
  if (signal == SIGALRM) {
    const pthread_t hanging = chip.scheduler.thread_with_turn();
    if (!trap.alarm_forwarded_.exchange(true) && hanging != pthread_self()) {
      pthread_kill(hanging, SIGALRM);
      return;
    }
  } else if (Core* core = Core::current_or_null()) {
    core->turn.take_quietly();
    const auto address = reinterpret_cast<uint64_t>(info->si_addr);
    const Binding* binding = signal == SIGSEGV ? chip.buffer_near(address) : nullptr;
    // The buffer may have been unlocked while this core waited; either way the access now succeeds.
    if (binding != nullptr && binding->buffer->is_mapped(address)) return admit_raw_access(*core, *binding, address);
  }

  const struct sigaction& previous = trap.previous_[std::ranges::find(kFaultSignals, signal) - kFaultSignals.begin()];
  if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
  sigaction(signal, &previous, nullptr);
  raise(signal);
}

SignalStack::SignalStack() : memory_(std::make_unique_for_overwrite<uint8_t[]>(kSignalStackBytes)) {
  const stack_t stack{.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kSignalStackBytes};
  sigaltstack(&stack, &previous_);
}

SignalStack::~SignalStack() { sigaltstack(&previous_, nullptr); }

}  // namespace belay::machine
