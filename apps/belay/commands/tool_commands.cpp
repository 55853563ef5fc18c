// `belay gdb` and `belay compile-commands`: the commands for other tools.
#include <unistd.h>

#include "base/installation.h"
#include "commands/commands.h"
#include "output_files.h"
#include "scaffold/compile_commands.h"
#include "terminal.h"

namespace belay::app {

Result<int> start_gdb(const process::Command& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  process::Command program(dashes == arguments.end() ? arguments.begin() : dashes + 1, arguments.end());
  if (program.empty())
    return error("usage: belay gdb [GDB-OPTIONS... --] run DIR OPTIONS..., or a program in place of run");
  process::Command command{
      "gdb", "-q", "-ix", installation_prefix() / "share/belay/belay_gdb.py", "-iex", "set breakpoint pending on"};
  if (program[0] == "run" || program[0] == "tile") {
    program.insert(program.begin(), installation_prefix() / "bin/belay");
    if (std::ranges::count(program, "--debug") == 0) program.emplace_back("--debug");
    process::append(command, {"-ex", "break belay_finding"});
  }
  setenv("BELAY_JOBS", "1", /*replace=*/0);
  if (dashes != arguments.end()) command.insert(command.end(), arguments.begin(), dashes);
  command.emplace_back("--args");
  process::append(command, program);
  auto words = mapped(command, [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  words.push_back(nullptr);
  execvp(words[0], words.data());
  return error("cannot run gdb: {}; install it, such as with `sudo apt install gdb`", std::strerror(errno));
}

Action add_compile_commands(CLI::App& command) {
  struct Options {
    std::string folder = ".";
    std::string output;
    project::Choices choices;
  };
  const auto options = std::make_shared<Options>();
  command.add_option("DIR", options->folder,
                     "An operator project, or a folder with projects and .asc files. Default: .");
  command.add_option("-o,--out", options->output, "Default: DIR/compile_commands.json")->type_name("FILE");
  command.add_option("--soc", options->choices.soc, "Default: each operator's own, and Ascend910B1 for a program")
      ->type_name("NAME");
  add_third_party(command, options->choices.third_party);
  return [options](const std::string&) -> Result<int> {
    const fs::path file =
        options->output.empty() ? fs::path(options->folder) / "compile_commands.json" : fs::path(options->output);
    BELAY_TRY(cases::check_destinations({{file, "-o"}}, {}));
    const scaffold::CompileCommands commands =
        BELAY_TRY(scaffold::compile_commands(options->folder, options->choices, file));
    BELAY_TRY(deliver(file, report::dump(commands.entries)));
    for (const Error& failure : commands.failures) refuse(failure, false);
    if (file != "-") fmt::print("{}: {} sources\n", file.lexically_normal().string(), commands.entries.size());
    return commands.failures.empty() ? kExitPassed : kExitBadInput;
  };
}

}  // namespace belay::app
