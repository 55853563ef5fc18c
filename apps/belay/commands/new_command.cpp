#include "commands/new_command.h"

#include "base/text.h"
#include "exit_status.h"
#include "report/json.h"

namespace belay::app {

NewCommand::NewCommand(CLI::App& parent)
    : command_(parent.add_subcommand("new", "Start a working operator, with a case file and a pytest test")) {
  CLI::App& app = *command_;
  app.add_option("NAME", name_, "The folder to make, which also names the operator; or just FILE.json");
  app.add_option("-i,--from", prototype_file_, "Take the signature from an msopgen JSON file")->type_name("FILE.json");
  app.add_option("--op", request_.op_type, "The operator's type. Default: NAME in CamelCase, or all of the file's")
      ->type_name("TYPE");
  app.add_option("--soc", request_.soc, "The family to register. Default: ascend910b")->type_name("NAME");
  app.add_option("--example", request_.example, "Copy one of Belay's examples, such as tutorial or matmul")
      ->type_name("NAME")
      ->excludes("--from", "--op", "--soc");
  app.add_flag("--json", json_, "Print one JSON object, and nothing else, on standard output");
}

int NewCommand::execute() const {
  runner::NewProjectRequest request = request_;
  request.prototype_file = prototype_file_;
  const bool names_a_file = prototype_file_.empty() && lower_case(name_).ends_with(".json");
  (names_a_file ? request.prototype_file : request.directory) = name_;
  const auto project = runner::create_project(request);
  if (!project) return refuse(project.failure(), json_);

  std::vector<std::string> files;
  for (const fs::path& file : project->files) files.push_back((project->directory / file).string());
  if (json_) {
    fmt::print("{}", runner::dump({{"format", runner::kFormatVersion},
                                   {"status", "passed"},
                                   {"findings", runner::Json::array()},
                                   {"files", files}}));
    return kExitPassed;
  }
  fmt::print("{}\n", fmt::join(files, "\n"));
  if (!project->formulas.empty()) {
    fmt::print("\nUntil you write your own Compute and reference, {}\nTry: belay test {}\n",
               fmt::join(project->formulas, "; "), shell_quote(project->directory.string()));
  }
  return kExitPassed;
}

}  // namespace belay::app
