// Runs another program to its end.
#pragma once

#include <optional>

#include "process/child.h"

namespace belay::process {

struct Finished {
  int status = 0;      // 128 plus the signal if one ended it
  std::string output;  // standard output and standard error
};

// Messages come in the C locale, since Belay reads some of them.
Result<Finished> run_program(const Command& command);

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

}  // namespace belay::process
