#include "engine/worker/worker.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <iostream>

#include "base/environment.h"
#include "engine/worker/shared_buffer.h"
#include "machine/fault_trap.h"
#include "machine/own_failure.h"
#include "process/wire.h"

namespace belay::engine {
namespace {

using process::Child;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr Seconds kTimeToSayWhere(2);
// A spawned worker's descriptors after the standard ones.
constexpr int kLinkDescriptor = 3;
constexpr int kSharedFileDescriptor = 4;

// Without a worker, there is no way back to the caller.
[[noreturn]] void exit_for_own_failure(std::string_view message) {
  std::cerr << "belay: " << message << '\n';
  _exit(2);
}

// The author's exception must end the process where it is thrown, and not unwind through Belay.
// NOLINTNEXTLINE(bugprone-exception-escape)
Result<Ending> perform_here(Perform perform, std::string_view task, const Listener& listener) noexcept {
  machine::divert_own_exceptions(exit_for_own_failure);
  Channel channel{.listener = &listener, .shared_file = SharedBuffer::file()};
  const std::string reply = BELAY_TRY(perform(task, channel));
  return Ending{Ending::Way::kReplied, channel.has_given_up ? "" : reply};
}

// For a worker that has said nothing of its end.
Status note_status(int status, Ending& ending) {
  ending.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  if (WIFEXITED(status)) return {};
  ending.way = Ending::Way::kCrashed;
  if (std::ranges::count(machine::kFaultSignals, ending.code) != 0) return {};
  return own_failure("the process that ran the operator was ended from outside ({}){}", strsignal(ending.code),
                     ending.code == SIGKILL ? "; the system does that when it runs out of memory" : "");
}

}  // namespace

void Worker::serve_parent(Perform perform) {
  be_worker(process::Link(kLinkDescriptor), kSharedFileDescriptor, perform);
}

Status Worker::prepare(int output_descriptor) {
  struct stat output {};
  fstat(output_descriptor, &output);
  const auto inherited = std::tuple(environment_digest(), output.st_dev, output.st_ino);
  // An idle worker has nothing to say, unless it has died.
  if (std::exchange(inherited_, inherited) == inherited && child_.is_started() && !child_.link.wait(0)) return {};
  const int file = SharedBuffer::file();
  const int errors = output_descriptor < 0 ? Child::kNothing : STDERR_FILENO;
  auto child = program_.empty() ? Child::fork({Child::kNothing, output_descriptor, errors},
                                              [&](const process::Link& link) { be_worker(link, file, perform_); })
                                : Child::spawn({program_, "worker"},
                                               {Child::kNothing, output_descriptor, errors, Child::kLink, file});
  if (!child) return program_.empty() ? child.failure() : own_failure("{}", child.failure().message);
  child_ = std::move(*child);
  return {};
}

// Events are read as they come, since a task that hangs may send them without end.
Result<Ending> Worker::listen(double timeout_seconds, const Listener& listener) {
  const process::Link& link = child_.link;
  Ending ending;
  for (auto deadline = Clock::now() + Seconds(timeout_seconds);;) {
    if (const Seconds left = deadline - Clock::now(); left.count() <= 0 || !link.wait(left.count())) {
      if (ending.way != Ending::Way::kExited) break;  // a crash that is slow to report is no hang
      ending.way = Ending::Way::kTimedOut;
      shutdown(link.descriptor(), SHUT_WR);
      deadline = Clock::now() + kTimeToSayWhere;
      continue;
    }
    const auto message = link.receive();
    if (!message || message->size() != 2) break;
    const auto [kind, number] = BELAY_TRY(process::decode<Heading>(message->front()));
    const std::string_view text = message->back();
    using enum Heading::Kind;
    switch (kind) {
      case kEvent: BELAY_TRY(listener(text)); break;
      case kQuestion: {
        const auto asked = Clock::now();
        link.send({BELAY_TRY(listener(text))});
        deadline += Clock::now() - asked;
        break;
      }
      case kReply:
        if (number != 0 || ending.way == Ending::Way::kTimedOut) child_.end();
        return Ending{Ending::Way::kReplied, std::string(text)};
      case kFailure: BELAY_TRY(BELAY_TRY(process::decode<Status>(text))); break;
      case kOwnFailure: return Error{std::string(text), Error::Cause::kOwn};
      case kSignal:
        if (ending.way != Ending::Way::kTimedOut) ending.way = Ending::Way::kCrashed;
        std::tie(ending.code, ending.core) = std::pair(static_cast<int>(number), text);
        deadline = Clock::now() + kTimeToSayWhere;
        break;
      case kAddress: ending.fault_address = number; break;
      case kOverrun: ending.overrun = {.rule = static_cast<Rule>(number), .message = std::string(text)}; break;
      case kFrame: ending.frames.push_back({std::string(text), number}); break;
    }
  }
  const int status = child_.end();
  if (ending.way == Ending::Way::kExited) BELAY_TRY(note_status(status, ending));
  return ending;
}

Result<Ending> Worker::ask(std::string_view task, const Settings& settings, const Listener& listener) {
  if (settings.debug) return perform_here(perform_, task, listener);
  BELAY_TRY(prepare(settings.output_descriptor));
  child_.link.send({task});  // a worker that has died shows in `listen`
  Result<Ending> ending = listen(settings.timeout_seconds, listener);
  if (!ending) child_.end();
  return ending;
}

bool Ending::is_null_dereference() const {
  constexpr uint64_t kNearNullBytes = uint64_t{64} << 20;
  return way == Way::kCrashed && code == SIGSEGV && fault_address < kNearNullBytes;
}

std::string Ending::describe(double timeout_seconds) const {
  if (way == Way::kTimedOut)
    return fmt::format("is still running after {} s; if it is only slow, raise {}", timeout_seconds, Option{"timeout"});
  if (way == Way::kExited) return fmt::format("ends the process with exit status {}", code);
  switch (code) {
    case SIGFPE: return "crashes: it divides an integer by zero, or the quotient overflows";
    case SIGABRT: return "aborts: an assertion failed, an exception was not caught, or an array was overrun";
    case SIGSEGV:
      return is_null_dereference() ? "crashes: it follows a null or garbled pointer"
                                   : "crashes: it touches memory that is not its own, or overflows its stack";
    default: return fmt::format("crashes: {}", strsignal(code));
  }
}

}  // namespace belay::engine
