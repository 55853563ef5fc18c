// Runs the author's code in a child process, so that a crash or a hang there becomes a value here. It is no sandbox:
// the child can do whatever this process can.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "base/result.h"
#include "host/description.h"

namespace belay::runner {

// The child's way back. What it has sent arrives even if it dies a moment later.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  void send_finding(const Finding& finding) const;
  void send_null_data(SourceLocation where) const;
  // Ends the child at once.
  [[noreturn]] void reply(std::string_view bytes) const;
  [[noreturn]] void refuse(const Error& failure) const;

 private:
  int descriptor_;
};

struct Outcome {
  enum class End : uint8_t { kReplied, kCrashed, kExited, kTimedOut };

  struct Frame {
    std::string library;
    uint64_t offset;
  };

  End end = End::kExited;
  std::string reply;
  std::vector<Finding> findings;
  host::Place null_data;  // the last place where a tensor's data was asked for and was null

  int code = 0;  // the signal, or the exit status
  uint64_t fault_address = 0;
  std::string core;
  std::vector<Frame> frames;  // innermost first

  bool is_null_dereference() const;
};

struct Confinement {
  double timeout_seconds;
  int output_descriptor;
};

// `work` returns the reply. The error is one that the child refused with, or a failure to start it.
Result<Outcome> isolate(const Confinement& confinement, const std::function<std::string(const Channel&)>& work);

// Such as "crashes: Segmentation fault at address 0x8", for an outcome without a reply.
std::string describe_end(const Outcome& outcome, const Confinement& confinement);

}  // namespace belay::runner
