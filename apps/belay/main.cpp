// The `belay` command.
#include <algorithm>

#include "base/termination.h"
#include "base/text.h"
#include "belay/version.h"
#include "cache/build_watch.h"
#include "commands/commands.h"
#include "engine/workbench.h"
#include "serve/serve.h"

namespace belay::app {
namespace {

using process::Command;

struct Subcommand {
  const char* name;
  const char* description;
  Action (*add)(CLI::App&);
};

constexpr Subcommand kSubcommands[] = {
    {"new", "Start a working operator, with a case file and a pytest test", add_new},
    {"run", "Tile, run and check one case", add_run},
    {"tile", "Call the tiling function alone; allocates no tensors", add_tile},
    {"sweep", "Run many shapes, and shrink each failure to the smallest", add_sweep},
    {"profile", "Run one case, and estimate where its time goes on the chip", add_profile},
    {"tune", "Search tiling fields and the block count for the quickest that is right", add_tune},
    {"test", "Run every msopst case file under these paths", add_test},
    {"exec", "Run any command as on a CANN machine, with PyTorch's npu device: belay exec -- COMMAND...", add_exec},
    {"c++", "The system compiler with Belay's headers and library: belay c++ [--soc NAME] COMPILER-ARGUMENTS...",
     [](CLI::App&) { return Action(); }},
    {"aclnn", "Generate the aclnn functions of operators, for their test programs", add_aclnn},
    {"gdb", "gdb, with tensors as values: belay gdb [GDB-OPTIONS... --] run DIR OPTIONS...",
     [](CLI::App&) { return Action(); }},
    {"compile-commands", "Write compile_commands.json, for clangd and other editors", add_compile_commands},
    {"explain", "What a rule means, with a faulty example and its correction", add_explain},
    {"socs", "List the SoCs", add_socs},
};

int conclude(const Result<int>& status, bool as_json) { return status ? *status : refuse(status.failure(), as_json); }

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

int run_tiler(const tiler_front::Tiler& tiler, const Command& arguments, bool as_json) {
  CLI::App app(tiler.help, "belay tile " + tiler.name);
  const Action action = add_tiler(app, tiler);
  add_examples(app);
  const auto status = parse(app, arguments, as_json);
  return status ? *status : conclude(action(""), as_json);
}

int dispatch(Command arguments) {
  if (arguments == Command{"serve"}) return serve();
  if (arguments == Command{"worker"}) engine::Worker::serve_parent(engine::perform_task);
  if (!arguments.empty() && arguments[0] == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  const bool as_json = std::ranges::count(arguments.begin(), std::ranges::find(arguments, "--"), "--json") != 0;
  if (arguments.size() >= 2 && arguments[0] == "tile") {
    if (const tiler_front::Tiler* tiler = tiler_front::find_tiler(arguments[1]))
      return run_tiler(*tiler, {arguments.begin() + 2, arguments.end()}, as_json);
  }
  for (const auto& [name, pass_on] : {std::pair("c++", &compile), std::pair("gdb", &start_gdb)}) {
    if (!arguments.empty() && arguments[0] == name && arguments != Command{name, "--help"} &&
        arguments != Command{name, "-h"})
      return conclude(pass_on({arguments.begin() + 1, arguments.end()}), false);
  }

  CLI::App app("Tiles, runs and checks Ascend C operators on the CPU, with no CANN toolkit and no NPU.", "belay");
  app.set_version_flag("--version", "belay " BELAY_VERSION);
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, Action> actions;
  for (const auto& [name, description, add] : kSubcommands) {
    CLI::App* command = app.add_subcommand(name, description);
    actions[command] = add(*command);
  }
  add_examples(app);

  if (const auto status = parse(app, arguments, as_json)) return *status;

  std::string command_line = "belay";
  for (const std::string& argument : arguments)
    command_line += argument == "--watch" ? "" : " " + shell_quote(argument);
  cache::build_watcher = [](std::string_view what) {
    what.empty() ? clear_progress() : show_progress(fmt::format("compiling {}", what));
  };
  for (const auto& [command, action] : actions) {
    if (command->parsed() && action) return conclude(action(command_line), as_json);
  }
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
