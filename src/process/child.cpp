#include "process/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/termination.h"

namespace belay::process {
namespace {

Error start_failure() { return own_failure("cannot start a child process: {}", std::strerror(errno)); }

// Gives the other end.
Result<Link> open_link(Link& link) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return start_failure();
  link = Link(ends[0]);
  return Link(ends[1]);
}

// Each is copied past all their new numbers, so that placing one cannot overwrite another.
std::vector<Link> copies_of(const Child::Descriptors& descriptors, const Link& link) {
  const Link nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  std::vector<Link> copies;
  for (const int given : descriptors) {
    const int source = given == Child::kLink ? link.descriptor() : given;
    const int copy = fcntl(source, F_DUPFD_CLOEXEC, descriptors.size());
    copies.emplace_back(copy >= 0 ? copy : fcntl(nothing.descriptor(), F_DUPFD_CLOEXEC, descriptors.size()));
  }
  return copies;
}

// An exception must not carry a forked child back into its parent's code.
[[noreturn]] void be_child(const std::function<void(const Link&)>& body, const Link& link) noexcept {
  body(link);
  _exit(EXIT_SUCCESS);
}

}  // namespace

Result<Child> Child::spawn(const Command& command, const Descriptors& descriptors, char* const* environment) {
  Child child;
  const Link theirs = std::ranges::count(descriptors, kLink) != 0 ? BELAY_TRY(open_link(child.link)) : Link();
  const std::vector<Link> copies = copies_of(descriptors, theirs);
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < copies.size(); ++i) posix_spawn_file_actions_adddup2(&actions, copies[i].descriptor(), i);
  stop_if_terminating();
  pid_t id = 0;
  const int failure = posix_spawnp(&id, arguments[0], &actions, nullptr, arguments.data(), environment);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) return error("cannot run {}: {}", command[0], std::strerror(failure));
  child.id_ = id;
  return child;
}

Result<Child> Child::fork(const Descriptors& standard_streams, const std::function<void(const Link&)>& body) {
  Child child;
  const Link theirs = BELAY_TRY(open_link(child.link));
  std::fflush(nullptr);
  const pid_t id = ::fork();
  if (id < 0) return start_failure();
  child.id_ = id;
  if (id != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  child.link = Link();
  int number = 0;
  for (const Link& copy : copies_of(standard_streams, theirs)) dup2(copy.descriptor(), number++);
  be_child(body, theirs);
}

Child& Child::operator=(Child&& other) noexcept {
  std::swap(link, other.link);
  std::swap(id_, other.id_);
  std::swap(parent_id_, other.parent_id_);
  return *this;
}

int Child::wait() {
  int status = 0;
  if (is_started()) TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  id_ = 0;
  return status;
}

int Child::end() {
  if (is_started()) kill(id_, SIGKILL);
  link = Link();
  return wait();
}

}  // namespace belay::process
