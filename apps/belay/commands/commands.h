// The subcommands of `belay`. Each adds its options, and gives what to do once they have been parsed.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "case_options.h"
#include "process/child.h"
#include "suite/suite.h"
#include "tiler_front/tiler.h"

namespace belay::app {

// Gives the exit status. Its error has not been printed yet.
using Action = std::function<Result<int>(const std::string& command_line)>;

Action add_new(CLI::App& command);
Action add_run(CLI::App& command);
Action add_tile(CLI::App& command);
Action add_sweep(CLI::App& command);
Action add_profile(CLI::App& command);
Action add_tune(CLI::App& command);
Action add_test(CLI::App& command);
Action add_exec(CLI::App& command);
Action add_aclnn(CLI::App& command);
Action add_compile_commands(CLI::App& command);
Action add_explain(CLI::App& command);
Action add_socs(CLI::App& command);
Action add_tiler(CLI::App& command, const tiler_front::Tiler& tiler);

// To the --help of the command and its subcommands, after what their footers already say.
void add_examples(CLI::App& command);

// `belay c++`. Nearly all its arguments belong to the compiler, so the option parser never sees them.
Result<int> compile(const process::Command& arguments);

// `belay gdb`. Likewise for gdb's. It returns only if gdb cannot start.
Result<int> start_gdb(const process::Command& arguments);

// `belay test`, and `belay run --cases`. The options give the request's base.
Result<int> run_cases(const CaseOptions& options, suite::SuiteRequest request, const std::string& command_line);

// I/N as the index from 0, and the count.
Result<std::pair<uint64_t, uint64_t>> parse_shard(const std::string& shard);

// The action of a command whose options and work are one struct.
template <typename Options, typename... Arguments>
Action action_of(Arguments&&... arguments) {
  return std::bind_front(&Options::execute, std::make_shared<Options>(std::forward<Arguments>(arguments)...));
}

}  // namespace belay::app
