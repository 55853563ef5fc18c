#include "process/meeting_point.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <random>

namespace belay::process {
namespace {

// An abstract one, which leaves no file behind.
sockaddr_un address_of(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof(address.sun_path) - 1);
  return address;
}

Link new_socket() { return Link(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

std::optional<Link> if_trusted(Link link) {
  ucred peer{};
  socklen_t bytes = sizeof(peer);
  if (getsockopt(link.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &bytes) != 0) return std::nullopt;
  return peer.uid == geteuid() ? std::optional(std::move(link)) : std::nullopt;
}

}  // namespace

Result<MeetingPoint> MeetingPoint::open() {
  std::random_device random;
  MeetingPoint point;
  point.name_ = fmt::format("belay-{:08x}{:08x}", random(), random());
  point.socket_ = new_socket();
  const sockaddr_un address = address_of(point.name_);
  if (bind(point.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
      listen(point.descriptor(), SOMAXCONN) != 0)
    return own_failure("cannot open a socket: {}", std::strerror(errno));
  return point;
}

std::optional<Link> MeetingPoint::accept() const {
  return if_trusted(Link(accept4(descriptor(), nullptr, nullptr, SOCK_CLOEXEC)));
}

std::optional<Link> connect_to(const std::string& name) {
  Link link = new_socket();
  const sockaddr_un address = address_of(name);
  if (TEMP_FAILURE_RETRY(connect(link.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof(address))) != 0)
    return std::nullopt;
  return if_trusted(std::move(link));
}

}  // namespace belay::process
