#include "process/link.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>

namespace belay::runner {
namespace {

constexpr uint64_t kMaxMessageBytes = uint64_t{1} << 30;

bool receive_all(int descriptor, char* into, size_t bytes) {
  while (bytes != 0) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, into, bytes));
    if (count <= 0) return false;
    into += count;
    bytes -= count;
  }
  return true;
}

}  // namespace

Result<std::pair<Link, Link>> Link::create_pair() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return error("cannot start a child process: {}", std::strerror(errno));
  return std::pair(Link(ends[0]), Link(ends[1]));
}

Link::~Link() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool Link::send(std::string_view message) const {
  const uint64_t length = message.size();
  std::string framed(reinterpret_cast<const char*>(&length), sizeof(length));
  framed += message;
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (count <= 0) return false;
    rest.remove_prefix(count);
  }
  return true;
}

std::optional<std::string> Link::receive() const {
  uint64_t length = 0;
  if (!receive_all(descriptor_, reinterpret_cast<char*>(&length), sizeof(length)) || length > kMaxMessageBytes)
    return std::nullopt;
  std::string message(length, '\0');
  if (!receive_all(descriptor_, message.data(), length)) return std::nullopt;
  return message;
}

bool Link::wait(double seconds) const {
  pollfd waiting{descriptor_, POLLIN, 0};
  return TEMP_FAILURE_RETRY(poll(&waiting, 1, static_cast<int>(std::ceil(seconds * 1000)))) != 0;
}

void end_child(int process_id) {
  kill(process_id, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(process_id, nullptr, 0));
}

}  // namespace belay::runner
