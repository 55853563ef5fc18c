// The worker's side: it carries out one task after another, and says how the author's code has ended it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "machine/launch.h"
#include "process/link.h"

namespace belay::engine {

struct Frame {
  std::string library;
  uint64_t offset;
};

// The calling thread's, innermost first.
std::vector<Frame> current_frames();

// What a worker sends: this, then text.
struct Heading {
  enum class Kind : uint64_t { kEvent, kQuestion, kReply, kFailure, kOwnFailure, kSignal, kAddress, kOverrun, kFrame };

  Kind kind;
  uint64_t number = 0;
};

// Is told of each event of a task. What it gives is the answer, if the event was a question.
using Listener = std::function<Result<std::string>(std::string_view event)>;

// A task's way back. What it has sent arrives even if the worker dies a moment later.
struct Channel {
  void tell(std::string_view event) const;
  std::string ask(std::string_view event) const;
  // The reply is to be empty. A worker ends at once.
  void give_up();

  const process::Link* link = nullptr;  // null if the task runs in the asking process
  const Listener* listener = nullptr;   // for that case
  int shared_file = -1;
  bool has_given_up = false;
  bool is_spoilt = false;                     // the worker is no longer as a new one would be
  std::span<const machine::Binding> buffers;  // of a running kernel, to say which one a wild pointer was meant for
};

// Gives the reply.
using Perform = Result<std::string> (*)(std::string_view task, Channel& channel);

// Until the link closes. If it does so during a task, that counts as a hang.
[[noreturn]] void be_worker(const process::Link& link, int shared_file, Perform perform);

}  // namespace belay::engine
