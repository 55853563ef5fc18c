// The `belay` command.
#include <algorithm>

#include "base/termination.h"
#include "base/text.h"
#include "belay/version.h"
#include "cache/build_watch.h"
#include "commands/case_command.h"
#include "commands/compile_command.h"
#include "commands/explain_command.h"
#include "commands/new_command.h"
#include "commands/profile_command.h"
#include "commands/serve_command.h"
#include "commands/socs_command.h"
#include "commands/suite_command.h"
#include "commands/sweep_command.h"
#include "commands/tiler_command.h"
#include "commands/tune_command.h"
#include "help.h"
#include "terminal.h"

namespace belay::app {
namespace {

using toolchain::Command;

// What could have stood in place of an argument that was not understood.
std::string choices_of(const CLI::App& app) {
  const CLI::App& chosen = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  std::vector<std::string> names;
  for (const CLI::App* command : chosen.get_subcommands({})) names.push_back(command->get_name());
  for (const CLI::Option* option : chosen.get_options()) names.push_back(option->get_name());
  return list_or_none(names);
}

// An exit status, if parsing has dealt with the command by itself.
std::optional<int> parse(CLI::App& app, const Command& arguments, bool as_json) {
  try {
    app.parse(Command(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request_for_help) {
    return app.exit(request_for_help);
  } catch (const CLI::ExtrasError&) {
    return refuse(
        error("unknown argument {}; choose from: {}", shell_quote(app.remaining(true).at(0)), choices_of(app)),
        as_json);
  } catch (const CLI::ParseError& failure) {
    return refuse({failure.what()}, as_json);
  }
  return {};
}

int run_tiler(const Tiler& tiler, const Command& arguments) {
  CLI::App app("", "belay tile " + tiler.name);
  const TilerCommand command(tiler, app);
  add_examples(app);
  const auto status = parse(app, arguments, std::ranges::count(arguments, "--json") != 0);
  return status ? *status : command.execute();
}

int dispatch(Command arguments) {
  if (arguments == Command{"serve"}) return serve();
  if (!arguments.empty() && arguments[0] == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  if (arguments.size() >= 2 && arguments[0] == "tile") {
    if (const Tiler* tiler = tiler_front::find_tiler(arguments[1]))
      return run_tiler(*tiler, {arguments.begin() + 2, arguments.end()});
  }
  if (!arguments.empty() && arguments[0] == "c++" && arguments != Command{"c++", "--help"} &&
      arguments != Command{"c++", "-h"})
    return compile({arguments.begin() + 1, arguments.end()});

  CLI::App app("Tiles, runs and checks Ascend C operators on the CPU, with no CANN toolkit and no NPU.", "belay");
  app.set_version_flag("--version", "belay " BELAY_VERSION);
  app.require_subcommand(0, 1);
  const NewCommand create(app);
  const CaseCommand run(app, true);
  const CaseCommand tile(app, false);
  const SweepCommand sweep(app);
  const ProfileCommand profile(app);
  const TuneCommand tune(app);
  const TestCommand test(app);
  app.add_subcommand(
      "c++", "The system compiler with Belay's headers and library: belay c++ [--soc NAME] COMPILER-ARGUMENTS...");
  runner::AclnnRequest package;
  CLI::App* aclnn = app.add_subcommand("aclnn", "Generate the aclnn functions of operators, for their test programs");
  aclnn->add_option("DIR", package.projects, "Folders with op_host and op_kernel")->required();
  aclnn->add_option("-o,--out", package.home, "A folder to stand in for CANN's")->required();
  aclnn->add_option("--vendor", package.vendor, "The package's name under opp/vendors")->capture_default_str();
  aclnn->add_option("--soc", package.soc, "Default: each operator's own");
  std::string rule;
  CLI::App* explainer = app.add_subcommand("explain", "What a rule means, with a faulty example and its correction");
  explainer->add_option("RULE", rule, "Default: list the rules");
  CLI::App* socs = app.add_subcommand("socs", "List the SoCs");
  socs->add_flag("--json")->description("Print one JSON object");
  add_examples(app);

  const bool as_json = std::ranges::count(arguments, "--json") != 0;
  if (const auto status = parse(app, arguments, as_json)) return *status;

  std::string command_line = "belay";
  for (const std::string& argument : arguments) command_line += " " + shell_quote(argument);
  cache::build_watcher = [](std::string_view what) {
    what.empty() ? clear_progress() : show_progress(fmt::format("compiling {}", what));
  };
  if (create.was_chosen()) return create.execute();
  if (run.was_chosen()) return run.execute(command_line);
  if (tile.was_chosen()) return tile.execute(command_line);
  if (sweep.was_chosen()) return sweep.execute(command_line);
  if (profile.was_chosen()) return profile.execute(command_line);
  if (tune.was_chosen()) return tune.execute(command_line);
  if (aclnn->parsed()) return write_aclnn(package);
  if (test.was_chosen()) return test.execute(command_line);
  if (explainer->parsed()) return explain(rule);
  if (socs->parsed()) return list_socs(as_json);
  return refuse(error("a command is needed\n\n{}", app.help()), as_json);
}

}  // namespace
}  // namespace belay::app

int main(int argc, char** argv) {
  try {
    belay::clean_up_on_termination();
    const int status = belay::app::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    std::perror("belay: cannot write to standard output");
    return belay::app::kExitBadInput;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "belay: %s\n", failure.what());
    return belay::app::kExitBadInput;
  }
}
