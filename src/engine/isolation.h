// Runs the author's code in a child process, so that a crash or a hang there becomes a value here. It is no sandbox:
// the child can do whatever this process can.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "findings/finding.h"
#include "host/description.h"

namespace belay::runner {

struct Frame {
  std::string library;
  uint64_t offset;
};

// The calling thread's, innermost first.
std::vector<Frame> current_frames();

struct Outcome {
  enum class End : uint8_t { kReplied, kCrashed, kExited, kTimedOut };

  End end = End::kExited;
  std::string reply;
  std::vector<Finding> findings;
  std::optional<Finding> suspicion;  // the last that was sent
  host::Place null_data;             // the last place where a tensor's data was asked for and was null

  int code = 0;  // the signal, or the exit status
  uint64_t fault_address = 0;
  std::string core;
  std::vector<Frame> frames;  // innermost first

  bool is_null_dereference() const;
};

// The way back from the work. What a child has sent arrives even if it dies a moment later.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  Channel(Outcome& outcome, FindingSink watcher) : outcome_(&outcome), watcher_(std::move(watcher)) {}

  void send_finding(const Finding& finding) const;
  void send_suspicion(const Finding& finding) const;
  void send_null_data(SourceLocation where) const;
  // The reply is to be empty. A child ends at once.
  void give_up() const;

 private:
  int descriptor_ = -1;
  Outcome* outcome_ = nullptr;  // for work done in this process
  FindingSink watcher_;
};

// Returns the reply.
using Work = std::function<Result<std::string>(const Channel&)>;

struct Confinement {
  double timeout_seconds;
  int output_descriptor;  // -1 drops all that the child prints
};

// The error is the work's own, or Belay's: the child could not start, ran out of memory, or was ended from outside.
Result<Outcome> isolate(const Confinement& confinement, const Work& work);

// With no child: a crash ends this process, and so does the timeout, unless that is 0. A failure of Belay's own
// that cannot be returned ends it with status 2.
Result<Outcome> call_here(const Work& work, FindingSink watcher, double timeout_seconds);

// What every child does first: it dies with its parent, leaves no core file, reads nothing and prints to the
// descriptor.
void settle_child(int output_descriptor);

// Such as "crashes: it follows a null or garbled pointer", for an outcome without a reply.
std::string describe_end(const Outcome& outcome, const Confinement& confinement);

}  // namespace belay::runner
