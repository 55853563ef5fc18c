#include "commands/case_command.h"

#include "cases/run_case.h"
#include "commands/suite_command.h"

namespace belay::app {

int refuse(const Error& failure, bool as_json) {
  fmt::print(stderr, "belay: {}\n", failure.message);
  if (as_json) fmt::print("{}", runner::to_json(failure));
  return kExitBadInput;
}

CaseCommand::CaseCommand(CLI::App& parent, bool runs_kernel)
    : command_(runs_kernel ? parent.add_subcommand("run", "Tile, run and check one case")
                           : parent.add_subcommand("tile", "Call the tiling function alone; allocates no tensors")),
      runs_kernel_(runs_kernel) {
  CLI::App& app = *command_;
  options_.add_description(app);
  if (runs_kernel) {
    options_.add_expectations(app);
    auto* cases = add_repeatable(app, "--cases", case_files_, "FILE.json", "Run the cases of an msopst case file");
    add_repeatable(app, "--case", case_names_, "NAME", "Only those of this name")->needs(cases);
    app.add_option("--save", save_directory_, "Write each output as DIR/NAME.npy")->type_name("DIR");
  }
  options_.add_replay(app);
  options_.add_conduct(app, runner::Request().timeout_seconds);
  app.add_flag("--debug", debug_, "For gdb: one process, no optimisation, and a call of belay_finding at each finding");
}

int CaseCommand::execute(const std::string& command_line) const {
  if (const Status claimed = options_.claim_files({}, save_directory_, {case_files_.begin(), case_files_.end()});
      !claimed)
    return refuse(claimed.failure(), options_.wants_json());
  if (!case_files_.empty() && (debug_ || !save_directory_.empty()))
    return options_.refuse(error("--debug and --save are for one case given by --input, and not for --cases"));
  if (!case_files_.empty()) return run_cases(options_, case_files_, case_names_, command_line);
  auto request = options_.request();
  if (!request) return options_.refuse(request.failure());
  request->save_directory = save_directory_;
  if (debug_) {
    if (request->output_descriptor != STDOUT_FILENO)
      return options_.refuse(error("--debug leaves standard output to the operator, so no JSON or XML can go there"));
    request->isolation = runner::Isolation::kNone;
    request->jobs = 1;
    request->on_finding = [](const Finding& finding) { fmt::print(stderr, "{}\n", to_string(finding)); };
  }
  const auto report = runs_kernel_ ? runner::run_case(*request) : runner::tile_case(*request);
  if (!report) return options_.refuse(report.failure());
  return options_.report(
      {runner::verdict_of(*report, *request, command_line)},
      options_.wants_json() ? runner::to_json(*report, command_line) : runner::to_text(*report, command_line),
      report->passed() ? kExitPassed : kExitFailed);
}

}  // namespace belay::app
