#include "commands/suite_command.h"

#include "cases/suite.h"
#include "exit_status.h"
#include "terminal.h"

namespace belay::app {

int run_cases(const CaseOptions& options, const std::vector<std::string>& paths, const std::vector<std::string>& names,
              const std::string& command_line) {
  const auto base = options.request();
  if (!base) return options.refuse(base.failure());
  if (!base->inputs.empty() || !base->outputs.empty() || !base->attributes.empty() || !base->operators.empty() ||
      !base->expectations.empty())
    return options.refuse(error(
        "the case file describes the case, so --cases goes without --op, --input, --output, --attr and --expect"));
  runner::SuiteRequest request{*base, {paths.begin(), paths.end()}, names};
  size_t done = 0;
  request.on_verdict = [&](const runner::Verdict& verdict) {
    if (!options.wants_json())
      print_report(base->output_descriptor == STDOUT_FILENO ? stdout : stderr, runner::to_text(verdict));
    show_progress(fmt::format("running cases: {} done", ++done));
  };
  show_progress("compiling, and running the first case");
  const auto verdicts = runner::run_suite(request);
  clear_progress();
  if (!verdicts) return options.refuse(verdicts.failure());
  const std::string_view status = runner::status_of(*verdicts);
  return options.report(
      *verdicts, options.wants_json() ? runner::to_json(*verdicts, command_line) : runner::summary_text(*verdicts),
      status == "failed"  ? kExitFailed
      : status == "error" ? kExitBadInput
                          : kExitPassed);
}

TestCommand::TestCommand(CLI::App& parent)
    : command_(parent.add_subcommand("test", "Run every msopst case file under these paths")) {
  command_->add_option("PATH", paths_, "Case files, and folders to search")->required();
  add_repeatable(*command_, "--case", names_, "NAME", "Only the cases of this name");
  options_.add_tolerances(*command_);
  options_.add_conduct(*command_, runner::Request().timeout_seconds);
}

int TestCommand::execute(const std::string& command_line) const {
  if (const Status claimed = options_.claim_files({}, {}, {paths_.begin(), paths_.end()}); !claimed)
    return refuse(claimed.failure(), options_.wants_json());
  return run_cases(options_, paths_, names_, command_line);
}

}  // namespace belay::app
