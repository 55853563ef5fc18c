// Other programs. They are started directly, never through a shell.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace belay::toolchain {

using Command = std::vector<std::string>;

inline void append(Command& command, const Command& more) { command.insert(command.end(), more.begin(), more.end()); }

struct Finished {
  int status = 0;      // 128 plus the signal if one ended it
  std::string output;  // standard output, together with standard error if that is captured
};

// What becomes of standard error. kPrinted sends it to this process's standard output.
enum class ErrorStream : uint8_t { kCaptured, kPrinted };

// Messages come in the C locale, since Belay reads some of them.
Result<Finished> run_program(const Command& command, ErrorStream errors = ErrorStream::kCaptured);

// With this process's own streams and environment. Gives the exit status.
Result<int> run_in_foreground(const Command& command);

}  // namespace belay::toolchain
