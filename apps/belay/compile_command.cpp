#include "compile_command.h"

#include "base/text.h"
#include "exit_status.h"
#include "toolchain/program_build.h"

namespace belay::app {

// Nearly everything belongs to the compiler, so the option parser never sees it.
int compile(const toolchain::Command& arguments) {
  const auto parsed = toolchain::parse_compiler_arguments(arguments);
  if (!parsed) return refuse(parsed.failure(), false);
  if (parsed->inputs.empty() && parsed->flags.empty())
    return refuse(error("usage: belay c++ [--soc NAME] COMPILER-ARGUMENTS..."), false);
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
