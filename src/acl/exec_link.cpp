#include "acl/exec_link.h"

#include <sys/stat.h>
#include <unistd.h>

#include <mutex>

#include "base/environment.h"
#include "process/meeting_point.h"
#include "process/wire.h"

namespace belay::acl {
namespace {

struct ExecLink {
  std::recursive_mutex mutex;
  const std::string name = environment(kExecLinkVariable);
  pid_t process = 0;  // a forked child needs a link of its own
  std::optional<process::Link> link;
  std::string terminal;
  bool is_judged = false;
  bool has_sent_launch = false;
};

ExecLink& exec_link() {
  static auto* own = new ExecLink;
  return *own;
}

}  // namespace

std::string error_stream_identity() {
  struct stat status {};
  fstat(STDERR_FILENO, &status);
  return fmt::format("{} {}", status.st_dev, status.st_ino);
}

bool join_exec() {
  ExecLink& own = exec_link();
  const std::lock_guard lock(own.mutex);
  if (own.name.empty() || std::exchange(own.process, getpid()) == getpid()) return own.link.has_value();
  own.link = process::connect_to(own.name);
  const auto message = own.link ? own.link->receive() : std::nullopt;
  const auto greeting = message ? process::decode<ExecGreeting>(message->front()) : Error();
  if (!greeting) own.link.reset();
  if (!greeting) return false;
  for (const auto& [name, value] : greeting->variables) setenv(name.c_str(), value.c_str(), 1);
  own.terminal = greeting->terminal;
  own.is_judged = !greeting->variables.empty();
  return true;
}

bool is_judged() { return join_exec() && exec_link().is_judged; }

void send_to_exec(ExecEvent event, bool is_printed) {
  ExecLink& own = exec_link();
  const std::lock_guard lock(own.mutex);
  if ((event.kind == ExecEvent::Kind::kLaunch && std::exchange(own.has_sent_launch, true)) || !join_exec()) return;
  event.is_hidden = is_printed && error_stream_identity() != own.terminal;
  own.link->send({process::encode(event)});
}

}  // namespace belay::acl
