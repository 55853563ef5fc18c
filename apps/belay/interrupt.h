// The first Ctrl-C ends a search with its report so far, and the second ends the program.
#pragma once

#include <csignal>

namespace belay::app {

inline volatile std::sig_atomic_t interrupt_flag = 0;

inline bool was_interrupted() { return interrupt_flag != 0; }

inline void catch_one_interrupt() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupt_flag = 1; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

}  // namespace belay::app
