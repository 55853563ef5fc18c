// Other programs. They are started directly, never through a shell.
#pragma once

#include <optional>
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

// The system ends a program that passes one, with SIGXFSZ or SIGXCPU.
struct ToolLimits {
  uint64_t file_bytes;
  uint64_t processor_seconds;
};

// The same for a program that may take long, such as a compiler. An interrupt that the front end catches ends it with
// all that it has started, and is an error.
Result<Finished> run_build_tool(const Command& command, std::optional<ToolLimits> limits = {});

// Changes when the program is upgraded, and costs no process.
std::string program_stamp(const std::string& name);

// With this process's own streams and environment. Gives the exit status.
Result<int> run_in_foreground(const Command& command);

}  // namespace belay::toolchain
