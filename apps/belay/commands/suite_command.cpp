// `belay test`, and `belay run --cases`.
#include "cases/suite.h"
#include "commands/commands.h"

namespace belay::app {

Result<int> run_cases(const CaseOptions& options, const std::vector<std::string>& paths,
                      const std::vector<std::string>& names, const std::string& command_line) {
  cases::SuiteRequest request{BELAY_TRY(options.request()), {paths.begin(), paths.end()}, names};
  const cases::Request& base = request.base;
  if (!base.inputs.empty() || !base.outputs.empty() || !base.attributes.empty() || !base.operators.empty() ||
      !base.expectations.empty())
    return error(
        "the case file describes the case, so --cases goes without --op, --input, --output, --attr and --expect");
  size_t done = 0;
  request.on_verdict = [&](const report::Verdict& verdict) {
    if (!options.wants_json()) print_report(options.report_stream(), cases::to_text(verdict, options.style()));
    show_progress(fmt::format("running cases: {} done", ++done));
  };
  show_progress("compiling, and running the first case");
  const auto verdicts = BELAY_TRY(cases::run_suite(request));
  return options.report(verdicts,
                        options.wants_json() ? report::dump(cases::json_of(verdicts, command_line))
                                             : cases::summary_text(verdicts, options.style()),
                        exit_status_of(cases::status_of(verdicts)));
}

namespace {

struct TestCommand {
  explicit TestCommand(CLI::App& app) {
    app.add_option("PATH", paths, "Case files, and folders to search")->required();
    add_repeatable(app, "--case", names, "NAME", "Only the cases of this name");
    options.add_tolerances(app);
    options.add_conduct(app);
  }

  Result<int> execute(const std::string& command_line) const {
    BELAY_TRY(options.claim_files({}, {}, {paths.begin(), paths.end()}));
    return options.note_failure(run_cases(options, paths, names, command_line));
  }

  CaseOptions options;
  std::vector<std::string> paths;
  std::vector<std::string> names;
};

}  // namespace

Action add_test(CLI::App& command) { return action_of<TestCommand>(command); }

}  // namespace belay::app
