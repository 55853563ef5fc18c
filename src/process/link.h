// Whole messages to and from another process.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace belay::runner {

// One end. A message is its length in 8 bytes, then its bytes.
class Link {
 public:
  static Result<std::pair<Link, Link>> create_pair();
  Link() = default;
  explicit Link(int descriptor) : descriptor_(descriptor) {}
  Link(Link&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Link& operator=(Link&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Link();

  int descriptor() const { return descriptor_; }

  // Both fail once the other end has gone.
  bool send(std::string_view message) const;
  std::optional<std::string> receive() const;
  // False if the time passes with no message, and with the other end still there.
  bool wait(double seconds) const;

 private:
  int descriptor_ = -1;
};

// Kills a child of this process, and waits for it.
void end_child(int process_id);

}  // namespace belay::runner
