// Handles the signals that cores raise, for the length of one launch.
//
// A raw pointer into a locked buffer ends running ahead and is noted for the checker, and the access is then repeated.
// Any other fault waits for its core's turn, so that the first in the fixed order is the one seen, and goes on to the
// handler installed before. An alarm goes on to that handler on the thread that has the turn, which is the one that
// hangs.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <memory>

#include "machine/chip.h"

namespace belay::machine {

constexpr std::array kFaultSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM};

class FaultTrap {
 public:
  explicit FaultTrap(Chip& chip);
  FaultTrap(const FaultTrap&) = delete;
  ~FaultTrap();

 private:
  static void handle(int signal, siginfo_t* info, void* context);

  Chip& chip_;
  std::array<struct sigaction, kFaultSignals.size()> previous_{};
  std::atomic<bool> alarm_forwarded_ = false;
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
