#include "process/link.h"

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

namespace belay::process {
namespace {

constexpr uint64_t kMaxMessageBytes = uint64_t{64} << 30;
constexpr size_t kPartsAtOnce = 16;

// An answer often comes within microseconds, and waking a processor that has gone to sleep takes far longer than that.
bool comes_soon(int descriptor) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kPatience = std::chrono::microseconds(400);
  pollfd waiting{descriptor, POLLIN, 0};
  for (const auto deadline = Clock::now() + kPatience; poll(&waiting, 1, 0) <= 0; sched_yield()) {
    if (Clock::now() > deadline) return false;
  }
  return true;
}

bool receive_all(int descriptor, void* into, size_t bytes) {
  for (char* next = static_cast<char*>(into); bytes != 0;) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(descriptor, next, bytes, MSG_WAITALL));
    if (count <= 0) return false;
    next += count;
    bytes -= count;
  }
  return true;
}

bool send_all(int descriptor, std::span<iovec> pieces) {
  while (!pieces.empty()) {
    const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
    ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(descriptor, &message, MSG_NOSIGNAL));
    if (sent < 0) return false;
    for (; !pieces.empty() && std::cmp_greater_equal(sent, pieces[0].iov_len); pieces = pieces.subspan(1))
      sent -= pieces[0].iov_len;
    if (!pieces.empty()) pieces[0] = {static_cast<char*>(pieces[0].iov_base) + sent, pieces[0].iov_len - sent};
  }
  return true;
}

}  // namespace

Link::~Link() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool Link::send(std::span<const std::string_view> parts) const {
  uint64_t total_bytes = 0;
  for (const std::string_view part : parts) total_bytes += sizeof(uint64_t) + part.size();
  uint64_t lengths[kPartsAtOnce];
  iovec pieces[1 + 2 * kPartsAtOnce] = {{&total_bytes, sizeof(total_bytes)}};
  for (size_t count = 1; count != 0 || !parts.empty(); count = 0) {
    for (size_t i = 0; i < kPartsAtOnce && !parts.empty(); ++i, parts = parts.subspan(1)) {
      pieces[count++] = {&(lengths[i] = parts[0].size()), sizeof(uint64_t)};
      pieces[count++] = {const_cast<char*>(parts[0].data()), parts[0].size()};
    }
    if (!send_all(descriptor_, {pieces, count})) return false;
  }
  return true;
}

std::optional<Message> Link::receive() const {
  comes_soon(descriptor_);
  uint64_t bytes = 0;
  if (!receive_all(descriptor_, &bytes, sizeof(bytes)) || bytes > kMaxMessageBytes) return std::nullopt;
  Message message;
  message.bytes_.reset(new (std::nothrow) char[bytes]);
  if (message.bytes_ == nullptr || !receive_all(descriptor_, message.bytes_.get(), bytes)) return std::nullopt;
  for (std::string_view rest(message.bytes_.get(), bytes); rest.size() >= sizeof(bytes);) {
    std::memcpy(&bytes, rest.data(), sizeof(bytes));
    rest.remove_prefix(sizeof(bytes) + message.emplace_back(rest.substr(sizeof(bytes), bytes)).size());
  }
  if (message.empty()) return std::nullopt;
  return message;
}

bool Link::wait(double seconds) const {
  if (seconds > 0 && comes_soon(descriptor_)) return true;
  pollfd waiting{descriptor_, POLLIN, 0};
  const auto milliseconds = static_cast<int>(std::clamp<double>(std::ceil(seconds * 1000), 0, INT32_MAX));
  return TEMP_FAILURE_RETRY(poll(&waiting, 1, milliseconds)) != 0;
}

}  // namespace belay::process
