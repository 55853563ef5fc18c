// Whole messages to and from another process.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace belay::process {

// Its parts, which hold any bytes.
class Message : public std::vector<std::string_view> {
  friend class Link;
  std::unique_ptr<char[]> bytes_;
};

// One end of a socket. A message is its length in 8 bytes and then its parts, each after its own length.
class Link {
 public:
  explicit Link(int descriptor = -1) : descriptor_(descriptor) {}
  Link(Link&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Link& operator=(Link&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Link();

  int descriptor() const { return descriptor_; }

  // These fail once the other end has gone. Sending allocates nothing, so a signal handler may send.
  bool send(std::span<const std::string_view> parts) const;
  bool send(std::initializer_list<std::string_view> parts) const { return send({parts.begin(), parts.size()}); }
  std::optional<Message> receive() const;
  // False if the time passes with no message, and with the other end still there.
  bool wait(double seconds) const;

 private:
  int descriptor_;
};

}  // namespace belay::process
