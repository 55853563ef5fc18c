#include "engine/worker/channel.h"

#include <dlfcn.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "machine/call_stack.h"
#include "machine/fault_trap.h"
#include "machine/own_failure.h"
#include "process/wire.h"

namespace belay::engine {
namespace {

using Kind = Heading::Kind;

constexpr unsigned kSecondsToSayWhere = 1;

// For the signal handler.
Channel the_channel;

void send(const Heading& heading, std::string_view text) {
  if (!the_channel.link->send({{reinterpret_cast<const char*>(&heading), sizeof(heading)}, text})) _exit(EXIT_FAILURE);
}

// Calls visit(library, offset) for each frame of the calling thread, innermost first, and allocates nothing.
template <typename Visitor>
void for_each_frame(Visitor visit) {
  machine::walk_stack([&](void* address) {
    if (Dl_info library{}; dladdr(address, &library) != 0)
      visit(library.dli_fname, static_cast<char*>(address) - static_cast<char*>(library.dli_fbase));
    return true;
  });
}

void report_fault(uint64_t address) {
  send({Kind::kAddress, address}, "");
  for (const machine::Binding& binding : the_channel.buffers) {
    const machine::DeviceBuffer& buffer = *binding.buffer;
    if (!buffer.is_near(address)) continue;
    char text[256];
    const char* end = fmt::format_to_n(text, sizeof(text), "a raw pointer touches byte {} of {}, which has {}",
                                       static_cast<int64_t>(address - reinterpret_cast<uint64_t>(buffer.device())),
                                       buffer.name(), buffer.host().size())
                          .out;
    const Rule rule = binding.role == isa::Role::kWorkspace ? rule::kWorkspaceOutOfBounds : rule::kGmOutOfBounds;
    send({Kind::kOverrun, static_cast<uint64_t>(rule)}, {text, end});
  }
}

void report_signal(int signal, siginfo_t* info, void* /*context*/) {
  signal = machine::meaning_of(signal, *info);
  send({Kind::kSignal, static_cast<uint64_t>(signal)}, machine::current_core_name());
  if (signal == SIGSEGV || signal == SIGBUS) report_fault(reinterpret_cast<uint64_t>(info->si_addr));
  for_each_frame([](const char* library, uint64_t offset) { send({Kind::kFrame, offset}, library); });
  _exit(EXIT_FAILURE);
}

[[noreturn]] void report_own_failure(std::string_view message) {
  send({Kind::kOwnFailure}, message);
  _exit(EXIT_FAILURE);
}

[[noreturn]] void perform_tasks(Perform perform) {
  const machine::SignalStack stack;
  while (const auto task = the_channel.link->receive()) {
    const Result<std::string> reply = perform(task->front(), the_channel);
    std::cout.flush();
    reply ? send({Kind::kReply, the_channel.is_spoilt}, *reply)
          : send({Kind::kFailure}, process::encode(Status(reply.failure())));
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace

std::vector<Frame> current_frames() {
  std::vector<Frame> frames;
  for_each_frame([&](const char* library, uint64_t offset) { frames.push_back({library, offset}); });
  return frames;
}

void Channel::tell(std::string_view event) const {
  link != nullptr ? send({Kind::kEvent}, event) : static_cast<void>(ask(event));
}

std::string Channel::ask(std::string_view event) const {
  if (link == nullptr) return *(*listener)(event);
  send({Kind::kQuestion}, event);
  const auto answer = link->receive();
  if (!answer) _exit(EXIT_FAILURE);
  return std::string(answer->front());
}

void Channel::give_up() {
  has_given_up = true;
  if (link == nullptr) return;
  std::cout.flush();
  send({Kind::kReply, true}, "");
  _exit(EXIT_SUCCESS);
}

void be_worker(const process::Link& link, int shared_file, Perform perform) {
  the_channel = {.link = &link, .shared_file = shared_file};
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  struct sigaction action {};
  action.sa_sigaction = report_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : machine::kFaultSignals) sigaction(signal, &action, nullptr);
  sigaction(machine::kInterruptSignal, &action, nullptr);
  pthread_sigmask(SIG_SETMASK, &action.sa_mask, nullptr);  // a program's thread may have blocked some
  machine::divert_own_exceptions(report_own_failure);
  machine::spare_address_space();

  // A new thread has no handler above it, so the author's exception ends the worker where it is thrown, stack intact.
  std::thread performer;
  try {
    performer = std::thread(perform_tasks, perform);
  } catch (const std::exception& failure) {
    report_own_failure(
        own_failure("cannot start a thread: {}; `ulimit -u` or `ulimit -v` may be too low", failure.what()).message);
  }
  for (pollfd closing{link.descriptor(), POLLRDHUP, 0}; poll(&closing, 1, -1) <= 0;) {
  }
  pthread_kill(performer.native_handle(), machine::kInterruptSignal);
  sleep(kSecondsToSayWhere);
  _exit(EXIT_FAILURE);
}

}  // namespace belay::engine
