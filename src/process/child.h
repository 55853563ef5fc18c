// The one way to start a process and to end it.
#pragma once

#include <unistd.h>

#include <functional>
#include <string>
#include <vector>

#include "base/result.h"
#include "process/link.h"

namespace belay::process {

using Command = std::vector<std::string>;

inline void append(Command& command, const Command& more) { command.insert(command.end(), more.begin(), more.end()); }

// It is killed when this object goes. In a forked copy of its parent, the object stands for no process.
class Child {
 public:
  // Among a child's descriptors, these stand for /dev/null and for its own end of `link`.
  static constexpr int kNothing = -1;
  static constexpr int kLink = -2;
  // Descriptors of this process, which become the child's 0, 1, 2 and so on.
  using Descriptors = std::vector<int>;

  // Never through a shell.
  static Result<Child> spawn(const Command& command, const Descriptors& descriptors,
                             char* const* environment = environ);
  // A copy of this process, which runs `body` and ends. It also ends with the calling thread.
  static Result<Child> fork(const Descriptors& standard_streams, const std::function<void(const Link&)>& body);

  Child() = default;
  Child(Child&& other) noexcept { *this = std::move(other); }
  Child& operator=(Child&& other) noexcept;
  ~Child() { end(); }

  bool is_started() const { return id_ != 0 && parent_id_ == getpid(); }
  pid_t id() const { return id_; }

  // Both give the status as waitpid does.
  int wait();
  int end();

  Link link;

 private:
  pid_t id_ = 0;
  pid_t parent_id_ = getpid();
};

}  // namespace belay::process
