#include "commands/compile_command.h"

#include "base/text.h"
#include "cases/destinations.h"
#include "exit_status.h"
#include "toolchain/program/program_build.h"

namespace belay::app {

namespace {

Status check_outputs(const toolchain::CompilerArguments& arguments) {
  std::vector<runner::Destination> destinations{{arguments.output, "-o", true}};
  const toolchain::Command& flags = arguments.dependency_flags;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i].starts_with("-MF"))
      destinations.push_back({flags[i] == "-MF" && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(3), "-MF"});
  }
  std::vector<fs::path> inputs;
  inputs.reserve(arguments.inputs.size());
  for (const auto& input : arguments.inputs) inputs.emplace_back(input.path);
  return runner::check_destinations(destinations, inputs);
}

}  // namespace

// Nearly everything belongs to the compiler, so the option parser never sees it.
int compile(const toolchain::Command& arguments) {
  const auto parsed = toolchain::parse_compiler_arguments(arguments);
  if (!parsed) return refuse(parsed.failure(), false);
  if (parsed->inputs.empty() && parsed->flags.empty())
    return refuse(error("usage: belay c++ [--soc NAME] COMPILER-ARGUMENTS..."), false);
  if (const Status safe = check_outputs(*parsed); !safe) return refuse(safe.failure(), false);
  const auto built =
      toolchain::build_program(*parsed, [](std::string_view messages) { fmt::print(stderr, "{}\n", messages); });
  if (!built) return refuse(built.failure(), false);
  return *built ? kExitPassed : kExitBadInput;
}

int write_aclnn(const runner::AclnnRequest& request) {
  const auto headers = runner::write_aclnn_package(request);
  if (!headers) return refuse(headers.failure(), false);
  for (const fs::path& header : *headers) fmt::print("{}\n", header.string());
  fmt::print("Now: source {}\n", shell_quote((request.home / "set_env.sh").string()));
  return kExitPassed;
}

}  // namespace belay::app
