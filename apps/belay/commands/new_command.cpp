// `belay new`.
#include "base/text.h"
#include "commands/commands.h"
#include "scaffold/new_project.h"

namespace belay::app {

namespace {

struct NewCommand {
  explicit NewCommand(CLI::App& app) {
    app.add_option("NAME", name, "The folder to make, which also names the operator; or just FILE.json");
    app.add_option("-i,--from", prototype_file, "Take the signature from an msopgen JSON file")->type_name("FILE.json");
    app.add_option("--op", given.op_type, "The operator's type. Default: NAME in CamelCase, or all of the file's")
        ->type_name("TYPE");
    app.add_option("--soc", given.soc, "The family to register. Default: ascend910b")->type_name("NAME");
    app.add_option("--template", given.kind, "elementwise, row-wise, matmul or pytorch. Default: elementwise")
        ->type_name("KIND");
    app.add_option("--example", given.example, "Copy one of Belay's examples, such as tutorial or matmul")
        ->type_name("NAME")
        ->excludes("--from", "--op", "--soc", "--template");
    app.add_flag("--json", json, "Print one JSON object, and nothing else, on standard output");
  }

  Result<int> execute(const std::string& /*command_line*/) const {
    scaffold::NewProjectRequest request = given;
    request.prototype_file = prototype_file;
    const bool names_a_file = prototype_file.empty() && lower_case(name).ends_with(".json");
    (names_a_file ? request.prototype_file : request.directory) = name;
    const scaffold::NewProject project = BELAY_TRY(scaffold::create_project(request));

    const auto files = mapped(project.files, [&](const fs::path& file) { return (project.directory / file).string(); });
    if (json) {
      fmt::print("{}", report::dump({{"format", report::kFormatVersion},
                                     {"status", "passed"},
                                     {"findings", report::Json::array()},
                                     {"files", files}}));
      return kExitPassed;
    }
    fmt::print("{}\n", fmt::join(files, "\n"));
    if (!project.formulas.empty()) {
      fmt::print("\nUntil you write your own Compute and reference, {}\nTry: belay test {}\n",
                 fmt::join(project.formulas, "; "), shell_quote(project.directory.string()));
    }
    return kExitPassed;
  }

  scaffold::NewProjectRequest given;
  std::string name;
  std::string prototype_file;
  bool json = false;
};

}  // namespace

Action add_new(CLI::App& command) { return action_of<NewCommand>(command); }

}  // namespace belay::app
