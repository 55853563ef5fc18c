#include "acl/kernel_watch.h"

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "acl/program_lines.h"
#include "machine/launch.h"

namespace belay::acl {
namespace {

constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

const KernelWatch* watch = nullptr;
std::array<struct sigaction, kSignals.size()> programs_actions{};

void restore_signals() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &programs_actions[i], nullptr);
}

[[noreturn]] void end_on_core(Finding finding, const char* core, const Frames& frames) {
  finding.core = core;
  finding.core_count = finding.core.empty() ? 0 : 1;
  if (!move_to_authors_line(finding, frames)) finding.notes.push_back({.message = "build with -g to see the line"});
  watch->runtime.console.show_and_exit(finding);
}

void handle_crash(int signal, siginfo_t* info, void* /*context*/) {
  restore_signals();
  if (!program::is_on_core()) return static_cast<void>(raise(signal));
  const program::Kernel& kernel = watch->run.kernel;
  Finding finding = Finding::at(kernel.where, rule::kCrash, Severity::kError,
                                fmt::format("{} crashes: {}", kernel.name, strsignal(signal)));
  const void* address = signal == SIGSEGV ? info->si_addr : nullptr;
  if (const Memory memory = watch->runtime.memory_near(address)) {
    finding.rule = rule::kGmOutOfBounds;
    finding.message =
        fmt::format("a raw pointer in {} touches byte {} of {}, which has {}", kernel.name,
                    static_cast<const uint8_t*>(address) - memory->first(), memory->name(), memory->bytes());
  } else if (const char* host_memory = watch->run.withheld.describe(reinterpret_cast<uint64_t>(address))) {
    finding.rule = rule::kGmOutOfBounds;
    finding.message = fmt::format("a raw pointer in {} touches {}", kernel.name, host_memory);
    finding.hint = check::kHostMemoryHint;
  }
  end_on_core(std::move(finding), machine::current_core_name(), current_frames());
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
  sigaction(SIGURG, &action, nullptr);  // which debuggers pass on without stopping
  pthread_kill(thread, SIGURG);
  for (auto waited = 0ms; waited < 2s && !has_answered; ++waited) std::this_thread::sleep_for(1ms);
  return has_answered ? answer : Whereabouts{};
}

}  // namespace

KernelWatch::KernelWatch(Runtime& owner, const KernelRun& watched) : runtime(owner), run(watched) {
  watch = this;
  struct sigaction action {};
  action.sa_sigaction = handle_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &programs_actions[i]);
}

KernelWatch::~KernelWatch() {
  restore_signals();
  watch = nullptr;
}

void KernelWatch::check_time(double processor_seconds, pthread_t with_turn) const {
  const double limit_seconds = runtime.console.timeout_seconds();
  if (processor_seconds < limit_seconds) return;
  Finding finding =
      Finding::at(run.kernel.where, rule::kHang, Severity::kError,
                  fmt::format("{} is still running after {} s of processor time", run.kernel.name, limit_seconds));
  finding.hint = "if it is only slow, set BELAY_TIMEOUT to more seconds, or to 0 for no limit";
  const Whereabouts whereabouts = ask_whereabouts(with_turn);
  end_on_core(std::move(finding), whereabouts.core.data(), whereabouts.frames);
}

}  // namespace belay::acl
