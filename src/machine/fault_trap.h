// Handles the signals that cores raise, while any launch runs.
//
// A fault waits for its core's turn, so that the first in the fixed order is the one seen, and goes on to the handler
// installed before. An alarm goes on to that handler on the thread that has the turn in the oldest launch, which is the
// one that hangs.
#pragma once

#include <array>
#include <csignal>
#include <memory>

#include "machine/scheduler.h"

namespace belay::machine {

inline constexpr std::array kFaultSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM};

// Interrupts a thread that hangs. ThreadSanitizer holds back the usual signals until its thread next calls a library,
// which may be never, but takes this one for a fault and delivers it at once.
constexpr int kInterruptSignal = SIGSYS;

// The same signal, except that an interruption by another thread stands for an alarm.
inline int meaning_of(int signal, const siginfo_t& info) {
  return signal == kInterruptSignal && info.si_code == SI_TKILL ? SIGALRM : signal;
}

// One for each order of turns that is running.
class FaultTrap {
 public:
  explicit FaultTrap(const Scheduler& scheduler);
  FaultTrap(const FaultTrap&) = delete;
  ~FaultTrap();

 private:
  const Scheduler& scheduler_;
};

// Lets the calling thread handle a signal even when its own stack has overflowed.
class SignalStack {
 public:
  SignalStack();
  SignalStack(const SignalStack&) = delete;
  ~SignalStack();

 private:
  std::unique_ptr<uint8_t[]> memory_;
  stack_t previous_{};
};

}  // namespace belay::machine
