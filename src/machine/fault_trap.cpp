#include "machine/fault_trap.h"

#include <atomic>
#include <mutex>
#include <vector>

#include "machine/core.h"
#include "machine/division.h"

namespace belay::machine {
namespace {

// A handler may look up a line, and libdw reads the table of lines on the stack.
constexpr size_t kSignalStackBytes = size_t{1} << 20;

// Signal handlers belong to the process, so all its launches share them.
std::mutex traps_mutex;
std::vector<const Scheduler*> trapped;  // oldest first
std::atomic<const Scheduler*> oldest_trapped = nullptr;
std::array<struct sigaction, NSIG> previous_actions{};

void for_each_trapped_signal(auto visit) {
  for (const int signal : kFaultSignals) visit(signal);
  visit(kInterruptSignal);
}

bool forwards_alarm() {
  const Scheduler* scheduler = oldest_trapped;
  const pthread_t hanging = scheduler == nullptr ? pthread_t{} : scheduler->thread_with_turn();
  return hanging != pthread_t{} && hanging != pthread_self() && pthread_kill(hanging, kInterruptSignal) == 0;
}

// Locks are safe here: a fault is synchronous, and comes from the author's code, which holds none of ours.
void handle_signal(int signal, siginfo_t* info, void* context) {
  const auto has_handler = [](int number) { return (previous_actions[number].sa_flags & SA_SIGINFO) != 0; };
  if (has_handler(SIGALRM)) signal = meaning_of(signal, *info);
  if (signal == SIGALRM) {
    if (has_handler(SIGALRM) && forwards_alarm()) return;
  } else if (Core* core = Core::current_or_null()) {
    if (step_over_division(*core, *info, context)) return;
    core->turn.take_quietly();
    if (core->chip.launch.on_crash) core->chip.launch.on_crash(signal, signal == SIGSEGV ? info->si_addr : nullptr);
  }
  if (has_handler(signal)) return previous_actions[signal].sa_sigaction(signal, info, context);
  sigaction(signal, &previous_actions[signal], nullptr);
  raise(signal);
}

}  // namespace

FaultTrap::FaultTrap(const Scheduler& scheduler) : scheduler_(scheduler) {
  const std::lock_guard lock(traps_mutex);
  trapped.push_back(&scheduler);
  oldest_trapped = trapped.front();
  if (trapped.size() > 1) return;
  struct sigaction action {};
  action.sa_sigaction = handle_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for_each_trapped_signal([&](int signal) { sigaction(signal, &action, &previous_actions[signal]); });
}

FaultTrap::~FaultTrap() {
  const std::lock_guard lock(traps_mutex);
  std::erase(trapped, &scheduler_);
  oldest_trapped = trapped.empty() ? nullptr : trapped.front();
  if (trapped.empty())
    for_each_trapped_signal([](int signal) { sigaction(signal, &previous_actions[signal], nullptr); });
}

SignalStack::SignalStack() : memory_(std::make_unique_for_overwrite<uint8_t[]>(kSignalStackBytes)) {
  const stack_t stack{.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kSignalStackBytes};
  sigaltstack(&stack, &previous_);
}

SignalStack::~SignalStack() { sigaltstack(&previous_, nullptr); }

}  // namespace belay::machine
