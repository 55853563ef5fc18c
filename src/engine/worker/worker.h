// Runs the author's code in another process, so that a crash or a hang there becomes a value here. The process serves
// one task after another, until one spoils it. It is no sandbox: it can do whatever this process can.
#pragma once

#include "engine/settings.h"
#include "engine/worker/channel.h"
#include "process/child.h"

namespace belay::engine {

// How a task has ended.
struct Ending {
  enum class Way : uint8_t { kReplied, kCrashed, kExited, kTimedOut };

  Way way = Way::kExited;
  std::string reply;  // empty if the task has given up

  int code = 0;  // the signal, or the exit status
  uint64_t fault_address = 0;
  std::optional<Finding> overrun;  // if the fault was beside a kernel's buffer; without a place
  std::string core;
  std::vector<Frame> frames;  // innermost first

  bool is_null_dereference() const;
  // Such as "crashes: it follows a null or garbled pointer", if there is no reply.
  std::string describe(double timeout_seconds) const;
};

class Worker {
 public:
  // A worker is a fork of this process, unless `program` names a `belay` to start. A user's own program is too large
  // to fork, and has threads.
  explicit Worker(Perform perform, fs::path program = {}) : perform_(perform), program_(std::move(program)) {}

  // The error is the task's own, or Belay's: the worker could not start, ran out of memory, or was ended from outside.
  // With `settings.debug` the task runs here, with no timeout, and a crash ends this process.
  Result<Ending> ask(std::string_view task, const Settings& settings, const Listener& listener);

  // Another of the same kind, not yet started.
  Worker twin() const { return Worker(perform_, program_); }

  // What `program worker` does.
  [[noreturn]] static void serve_parent(Perform perform);

 private:
  Status prepare(int output_descriptor);
  Result<Ending> listen(double timeout_seconds, const Listener& listener);

  Perform perform_;
  fs::path program_;
  process::Child child_;
  std::tuple<size_t, dev_t, ino_t> inherited_;  // the environment and the output that it was started with
};

}  // namespace belay::engine
