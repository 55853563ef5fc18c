// The link from a process to the `belay exec` that it runs under. Without one, nothing is sent.
#pragma once

#include <map>
#include <string>

#include "findings/ledger.h"

namespace belay::acl {

// It holds the name of a process::MeetingPoint.
constexpr const char* kExecLinkVariable = "BELAY_EXEC_LINK";

// What `belay exec` says first.
struct ExecGreeting {
  std::map<std::string, std::string> variables;  // that the process must take, whatever it has been given
  std::string terminal;                          // its error_stream_identity()
};

struct ExecEvent {
  enum class Kind : uint8_t { kFinding, kLaunch, kLedger, kOwnFailure };

  Kind kind = Kind::kFinding;
  Finding finding;  // with whole paths; of a failure, only the message
  Ledger ledger;
  bool is_hidden = false;  // its text has gone to a file or a pipe, if anywhere
};

// Equal in processes whose standard error is the same file.
std::string error_stream_identity();

// Call it before reading Belay's variables. False if there is no `belay exec`.
bool join_exec();
// Under `belay exec --judge`, which is when it sets the variables.
bool is_judged();

// `is_printed` is false if the program has got the finding in another way.
void send_to_exec(ExecEvent event, bool is_printed = false);

}  // namespace belay::acl
