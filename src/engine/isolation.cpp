#include "engine/isolation.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <iostream>
#include <optional>
#include <system_error>
#include <thread>

#include "engine/wire.h"
#include "machine/call_stack.h"
#include "machine/fault_trap.h"
#include "machine/own_failure.h"

namespace belay::runner {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kTimeToSayWhere = std::chrono::seconds(1);

enum class Kind : uint64_t { kFinding, kSuspicion, kNullData, kReply, kRefusal, kSignal, kAddress, kFrame };

struct Header {
  Kind kind;
  uint64_t number;
  uint64_t text_bytes;
};

// Allocates nothing, for the sake of the signal handler.
void send(int descriptor, Kind kind, uint64_t number, std::string_view text) {
  Header header{kind, number, text.size()};
  const iovec parts[] = {{&header, sizeof(header)}, {const_cast<char*>(text.data()), text.size()}};
  if (writev(descriptor, parts, 2) < 0) _exit(EXIT_FAILURE);
}

int crash_descriptor = -1;

// Calls visit(library, offset) for each frame of the calling thread, innermost first, and allocates nothing.
template <typename Visitor>
void for_each_frame(Visitor visit) {
  machine::walk_stack([&](void* address) {
    if (Dl_info library{}; dladdr(address, &library) != 0)
      visit(library.dli_fname, static_cast<char*>(address) - static_cast<char*>(library.dli_fbase));
  });
}

void report_signal(int signal, siginfo_t* info, void* /*context*/) {
  send(crash_descriptor, Kind::kSignal, signal, machine::current_core_name());
  if (signal == SIGSEGV || signal == SIGBUS)
    send(crash_descriptor, Kind::kAddress, reinterpret_cast<uint64_t>(info->si_addr), "");
  for_each_frame([](const char* library, uint64_t offset) { send(crash_descriptor, Kind::kFrame, offset, library); });
  _exit(EXIT_FAILURE);
}

[[noreturn]] void report_own_failure(std::string_view message) {
  send(crash_descriptor, Kind::kRefusal, 0, message);
  _exit(EXIT_FAILURE);
}

// Without a child, there is no way back to the caller.
[[noreturn]] void exit_for_own_failure(std::string_view message) {
  std::cerr << "belay: " << message << '\n';
  _exit(2);
}

[[noreturn]] void end_with(int descriptor, const Result<std::string>& reply) {
  std::cout.flush();
  send(descriptor, reply ? Kind::kReply : Kind::kRefusal, 0, reply ? *reply : reply.failure().message);
  _exit(EXIT_SUCCESS);
}

[[noreturn]] void be_child(int descriptor, const Confinement& confinement, const Work& work) {
  settle_child(confinement.output_descriptor);
  crash_descriptor = descriptor;
  struct sigaction action {};
  action.sa_sigaction = report_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : machine::kFaultSignals) sigaction(signal, &action, nullptr);

  machine::divert_own_exceptions(report_own_failure);
  machine::spare_address_space();

  // A new thread has no handler above it, so the author's exception ends the child where it is thrown, stack intact.
  std::thread worker;
  try {
    worker = std::thread([&] {
      const machine::SignalStack stack;
      end_with(descriptor, work(Channel(descriptor)));
    });
  } catch (const std::exception& failure) {
    end_with(descriptor, machine::own_failure("cannot start a thread: {}; `ulimit -u` or `ulimit -v` may be too low",
                                              failure.what()));
  }
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarm, nullptr);
  worker.join();
  _exit(EXIT_FAILURE);
}

// Takes the whole messages off the front of `bytes`.
Status read_messages(std::string_view& bytes, Outcome& outcome) {
  for (Header header{}; bytes.size() >= sizeof(header);) {
    std::memcpy(&header, bytes.data(), sizeof(header));
    if (header.text_bytes > bytes.size() - sizeof(header)) break;
    std::string text(bytes.substr(sizeof(header), header.text_bytes));
    bytes.remove_prefix(sizeof(header) + header.text_bytes);
    switch (header.kind) {
      case Kind::kFinding: merge(outcome.findings, BELAY_TRY(decode<Finding>(text))); break;
      case Kind::kSuspicion: outcome.suspicion = BELAY_TRY(decode<Finding>(text)); break;
      case Kind::kNullData: outcome.null_data = {std::move(text), static_cast<int>(header.number)}; break;
      case Kind::kRefusal: return Error{std::move(text)};
      case Kind::kAddress: outcome.fault_address = header.number; break;
      case Kind::kFrame: outcome.frames.push_back({std::move(text), header.number}); break;
      case Kind::kReply:
        outcome.end = Outcome::End::kReplied;
        outcome.reply = std::move(text);
        break;
      case Kind::kSignal:
        if (outcome.end != Outcome::End::kTimedOut) outcome.end = Outcome::End::kCrashed;
        outcome.code = static_cast<int>(header.number);
        outcome.core = std::move(text);
        break;
    }
  }
  return {};
}

// Until the child closes its end; false if the deadline comes first. Messages are read as they come, since a child that
// hangs may send them without end. `unread` keeps the start of one that is not whole yet.
Result<bool> receive(int descriptor, Clock::time_point deadline, std::string& unread, Outcome& outcome) {
  char chunk[65536];
  while (true) {
    const int64_t wait_ms = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (wait_ms <= 0) return false;
    pollfd waiting{descriptor, POLLIN, 0};
    if (poll(&waiting, 1, static_cast<int>(std::min<int64_t>(wait_ms, INT32_MAX))) <= 0) continue;
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof(chunk)));
    if (count <= 0) return true;
    std::string_view rest = unread.append(chunk, count);
    BELAY_TRY(read_messages(rest, outcome));
    unread.erase(0, unread.size() - rest.size());
  }
}

// What the child says. If it says nothing of its end, that is left as kExited.
Result<Outcome> listen_to(pid_t child, int descriptor, double timeout_seconds) {
  const auto timeout = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(timeout_seconds));
  Outcome outcome;
  std::string unread;
  if (BELAY_TRY(receive(descriptor, Clock::now() + timeout, unread, outcome))) return outcome;
  if (outcome.end != Outcome::End::kReplied) outcome.end = Outcome::End::kTimedOut;
  kill(child, SIGALRM);
  BELAY_TRY(receive(descriptor, Clock::now() + kTimeToSayWhere, unread, outcome));
  return outcome;
}

void set_alarm(double seconds) {
  const auto microseconds = static_cast<int64_t>(seconds * 1e6);
  const itimerval timer{{}, {microseconds / 1000000, microseconds % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

// The author's exception must end the process where it is thrown, and not unwind through Belay.
Result<std::string> call_without_unwinding(const Work& work, const Channel& channel) noexcept { return work(channel); }

}  // namespace

std::vector<Frame> current_frames() {
  std::vector<Frame> frames;
  for_each_frame([&](const char* library, uint64_t offset) { frames.push_back({library, offset}); });
  return frames;
}

void Channel::send_finding(const Finding& finding) const {
  if (outcome_ == nullptr) return send(descriptor_, Kind::kFinding, 0, encode(finding));
  const size_t count_before = outcome_->findings.size();
  merge(outcome_->findings, finding);
  if (watcher_ && outcome_->findings.size() != count_before) watcher_(finding);
}

void Channel::send_suspicion(const Finding& finding) const {
  if (outcome_ == nullptr) return send(descriptor_, Kind::kSuspicion, 0, encode(finding));
  outcome_->suspicion = finding;
}

void Channel::send_null_data(SourceLocation where) const {
  if (outcome_ == nullptr) return send(descriptor_, Kind::kNullData, where.line, where.file);
  outcome_->null_data = host::Place::of(where);
}

void Channel::give_up() const {
  if (outcome_ == nullptr) end_with(descriptor_, std::string());
  outcome_->end = Outcome::End::kReplied;
}

void settle_child(int output_descriptor) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  dup2(output_descriptor < 0 ? nothing : output_descriptor, STDOUT_FILENO);
  if (output_descriptor < 0) dup2(nothing, STDERR_FILENO);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
}

Result<Outcome> call_here(const Work& work, FindingSink watcher, double timeout_seconds) {
  Outcome outcome;
  machine::divert_own_exceptions(exit_for_own_failure);
  set_alarm(timeout_seconds);
  const Result<std::string> reply = call_without_unwinding(work, Channel(outcome, std::move(watcher)));
  set_alarm(0);
  if (!reply) return reply.failure();
  const bool gave_up = std::exchange(outcome.end, Outcome::End::kReplied) == Outcome::End::kReplied;
  if (!gave_up) outcome.reply = *reply;
  return outcome;
}

Result<Outcome> isolate(const Confinement& confinement, const Work& work) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return machine::own_failure("cannot start a child process: {}", std::strerror(errno));
  std::fflush(nullptr);
  const pid_t child = fork();
  const int cause = errno;
  if (child == 0) be_child(ends[1], confinement, work);
  close(ends[1]);
  if (child < 0) {
    close(ends[0]);
    return machine::own_failure("cannot start a child process: {}", std::strerror(cause));
  }

  Result<Outcome> outcome = listen_to(child, ends[0], confinement.timeout_seconds);
  close(ends[0]);
  kill(child, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (!outcome || outcome->end != Outcome::End::kExited) return outcome;

  outcome->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  if (WIFEXITED(status)) return outcome;
  // Any other signal has come from outside.
  if (std::ranges::count(machine::kFaultSignals, outcome->code) == 0) {
    return machine::own_failure("the process that ran the operator was ended from outside ({}){}",
                                strsignal(outcome->code),
                                outcome->code == SIGKILL ? "; the system does that when it runs out of memory" : "");
  }
  outcome->end = Outcome::End::kCrashed;
  return outcome;
}

bool Outcome::is_null_dereference() const {
  constexpr uint64_t kNearNullBytes = uint64_t{64} << 20;
  return end == End::kCrashed && code == SIGSEGV && fault_address < kNearNullBytes;
}

std::string describe_end(const Outcome& outcome, const Confinement& confinement) {
  if (outcome.end == Outcome::End::kTimedOut)
    return fmt::format("is still running after {} s; if it is only slow, raise --timeout", confinement.timeout_seconds);
  if (outcome.end == Outcome::End::kExited) return fmt::format("ends the process with exit status {}", outcome.code);
  switch (outcome.code) {
    case SIGFPE: return "crashes: it divides an integer by zero, or the quotient overflows";
    case SIGABRT: return "aborts: an assertion failed, an exception was not caught, or an array was overrun";
    case SIGSEGV:
      return outcome.is_null_dereference() ? "crashes: it follows a null or garbled pointer"
                                           : "crashes: it touches memory that is not its own, or overflows its stack";
    default: return fmt::format("crashes: {}", strsignal(outcome.code));
  }
}

}  // namespace belay::runner
