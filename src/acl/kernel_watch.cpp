// Turns a kernel's crash or hang into a finding that ends the program.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>
#include <vector>

#include "acl/kernel_run.h"
#include "acl/program_lines.h"
#include "machine/fault_trap.h"

namespace belay::acl {
namespace {

Finding on_core(Finding finding, const char* core, const Frames& frames) {
  finding.core = core;
  finding.core_count = finding.core.empty() ? 0 : 1;
  if (!move_to_authors_line(finding, frames)) finding.notes.push_back({.message = "build with -g to see the line"});
  return finding;
}

void end_for_crash(Runtime& runtime, const KernelRun& run, int signal, const void* address) {
  if (signal == SIGTRAP) return;  // a breakpoint
  const program::Kernel& kernel = run.kernel;
  Finding finding = Finding::at(kernel.where, rule::kCrash, Severity::kError,
                                fmt::format("{} crashes: {}", kernel.name, strsignal(signal)));
  if (const Memory memory = runtime.memory_near(address)) {
    finding.rule = rule::kGmOutOfBounds;
    finding.message =
        fmt::format("a raw pointer in {} touches byte {} of {}, which has {}", kernel.name,
                    static_cast<const uint8_t*>(address) - memory->first(), memory->name(), memory->bytes());
  } else if (const char* host_memory = run.withheld.describe(reinterpret_cast<uint64_t>(address))) {
    finding.rule = rule::kGmOutOfBounds;
    finding.message = fmt::format("a raw pointer in {} touches {}", kernel.name, host_memory);
    finding.hint = check::kHostMemoryHint;
  }
  runtime.console.show_and_exit(on_core(std::move(finding), machine::current_core_name(), current_frames()));
}

// Where a running thread is. It only takes note and goes on, since it may hold a lock that the report needs.
struct Whereabouts {
  std::array<char, 32> core{};  // a copy, since the core may end
  Frames frames{};
};

Whereabouts ask_whereabouts(pthread_t thread) {
  using namespace std::chrono_literals;
  static Whereabouts answer;
  static std::atomic<bool> has_answered = false;
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) {
    std::strncpy(answer.core.data(), machine::current_core_name(), answer.core.size() - 1);
    answer.frames = current_frames();
    has_answered = true;
  };
  action.sa_flags = SA_RESTART;
  sigaction(machine::kInterruptSignal, &action, nullptr);
  has_answered = false;
  pthread_kill(thread, machine::kInterruptSignal);
  for (auto waited = 0ms; waited < 2s && !has_answered; ++waited) std::this_thread::sleep_for(1ms);
  return has_answered ? answer : Whereabouts{};
}

// The compiler gives some instructions of a loop a line outside it, so one look may mislead.
Whereabouts usual_whereabouts(pthread_t thread) {
  constexpr size_t kLooks = 7;
  std::vector<Whereabouts> seen;
  std::vector<int> lines;
  do {
    seen.push_back(ask_whereabouts(thread));
    lines.push_back(authors_line_in(seen.back().frames).line);
  } while (lines.size() < kLooks && lines.back() != 0);
  const auto usual = std::ranges::max_element(lines, {}, [&](int line) { return std::ranges::count(lines, line); });
  return seen[usual - lines.begin()];
}

Finding hang_of(const Runtime& runtime, const KernelRun& run, pthread_t with_turn) {
  const double limit_seconds = runtime.console.timeout_seconds;
  Finding finding =
      Finding::at(run.kernel.where, rule::kHang, Severity::kError,
                  fmt::format("{} is still running after {} s of processor time", run.kernel.name, limit_seconds));
  finding.hint = "if it is only slow, set BELAY_TIMEOUT to more seconds, or to 0 for no limit";
  const Whereabouts whereabouts = usual_whereabouts(with_turn);
  return on_core(std::move(finding), whereabouts.core.data(), whereabouts.frames);
}

}  // namespace

void watch_kernel(Runtime& runtime, const KernelRun& run, HeldFindings& held, machine::Launch& launch) {
  launch.on_crash = [&](int signal, const void* address) {
    held.show();
    end_for_crash(runtime, run, signal, address);
  };
  // Processor time, unlike the clock's, stands still at a debugger's breakpoint.
  launch.on_progress = [&, stopped_at_seconds = std::optional<double>()](double seconds, pthread_t with_turn) mutable {
    constexpr double kSecondsToStop = 2;
    if (seconds < runtime.console.timeout_seconds) return true;
    if (stopped_at_seconds && seconds < *stopped_at_seconds + kSecondsToStop) return false;
    Finding hang = hang_of(runtime, run, with_turn);
    // PyTorch gets an exception, unless the core makes no call at which it could be stopped.
    if (stopped_at_seconds || !runtime.console.is_for_pytorch()) {
      held.show();
      runtime.console.show_and_exit(hang);
    }
    stopped_at_seconds = seconds;
    held.add(std::move(hang));
    launch.on_stop();
    return false;
  };
}

}  // namespace belay::acl
