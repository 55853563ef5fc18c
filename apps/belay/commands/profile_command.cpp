#include "commands/profile_command.h"

#include "cases/run_case.h"
#include "exit_status.h"
#include "report/drawings.h"

namespace belay::app {

void ProfileOptions::add(CLI::App& app) {
  app.add_flag("--timing-only", timing_only_,
               "Compute only what the kernel's course depends on; no checks, no outputs");
  app.add_option("--html", html_file_, "Write a report with pictures, as one page")->type_name("FILE");
  app.add_option("--trace", trace_file_, "Write the pipes' timeline for Perfetto")->type_name("FILE.json");
}

Status ProfileOptions::apply(runner::Request& request) const {
  if (html_file_ == "-" || trace_file_ == "-") return error("--html and --trace need a file, not standard output");
  request.timing = {.is_timing_only = timing_only_, .wants_pictures = !html_file_.empty() || !trace_file_.empty()};
  return {};
}

Status ProfileOptions::write_files(const runner::Report& report, const std::string& command_line) const {
  if (!html_file_.empty()) BELAY_TRY(deliver(html_file_, BELAY_TRY(runner::to_html(report, command_line))));
  if (!trace_file_.empty()) BELAY_TRY(deliver(trace_file_, runner::to_trace_events(report)));
  return {};
}

ProfileCommand::ProfileCommand(CLI::App& parent)
    : command_(parent.add_subcommand("profile", "Run one case, and estimate where its time goes on the chip")) {
  CLI::App& app = *command_;
  options_.add_description(app);
  profile_.add(app);
  options_.add_expectations(app);
  app.add_option("--save", save_directory_, "Write each output as DIR/NAME.npy")->type_name("DIR");
  options_.add_replay(app);
  options_.add_conduct(app, runner::Request().timeout_seconds);
}

int ProfileCommand::execute(const std::string& command_line) const {
  if (const Status claimed = options_.claim_files(profile_.files(), save_directory_); !claimed)
    return refuse(claimed.failure(), options_.wants_json());
  auto request = options_.request();
  if (!request) return options_.refuse(request.failure());
  request->save_directory = save_directory_;
  if (const Status applied = profile_.apply(*request); !applied) return options_.refuse(applied.failure());
  const auto report = runner::run_case(*request);
  if (!report) return options_.refuse(report.failure());
  const int status = options_.report(
      {runner::verdict_of(*report, *request, command_line)},
      options_.wants_json() ? runner::to_json(*report, command_line) : runner::to_text(*report, command_line),
      report->passed() ? kExitPassed : kExitFailed);
  const Status written = profile_.write_files(*report, command_line);
  return written ? status : refuse(written.failure(), false);
}

}  // namespace belay::app
