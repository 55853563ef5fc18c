#include "commands/tune_command.h"

#include "base/termination.h"
#include "exit_status.h"
#include "terminal.h"

namespace belay::app {

TuneCommand::TuneCommand(CLI::App& parent)
    : command_(
          parent.add_subcommand("tune", "Search tiling fields and the block count for the quickest that is right")) {
  CLI::App& app = *command_;
  options_.add_description(app);
  add_repeatable(app, "--vary,--field", varied_, "FIELD=LOW..HIGH",
                 "Also LOW..HIGH:STEP or A,B,C. The block count is block_dim");
  add_repeatable(app, "--derive", derived_, "FIELD=FORMULA",
                 "A field that follows from others, such as 'each=total/block_dim'");
  app.add_option("--candidates", limits_.most_candidates,
                 fmt::format("The most to try. Default: {}", limits_.most_candidates))
      ->check(within<uint64_t>(1, 100000));
  add_budget(app, limits_.budget_seconds);
  options_.add_expectations(app);
  options_.add_replay(app);
  options_.add_conduct(app, runner::Request().timeout_seconds);
}

Result<runner::TuneRequest> TuneCommand::request() const {
  runner::TuneRequest request = limits_;
  request.base = BELAY_TRY(options_.request());
  request.varied = BELAY_TRY(parse_all(varied_, "--vary", runner::parse_named));
  request.derived = BELAY_TRY(parse_all(derived_, "--derive", runner::parse_named));
  return request;
}

int TuneCommand::execute(const std::string& command_line) const {
  if (const Status claimed = options_.claim_files(); !claimed) return refuse(claimed.failure(), options_.wants_json());
  auto asked = request();
  if (!asked) return options_.refuse(asked.failure());
  asked->on_progress = [](uint64_t tried, uint64_t planned) {
    if (tried == 0) catch_one_interrupt();
    show_progress(fmt::format("tuning: {} of {} tried", tried, planned));
    return !was_interrupted();
  };
  const auto report = runner::tune(*asked);
  clear_progress();
  if (!report) return options_.refuse(report.failure());
  return options_.report(
      {runner::verdict_of(report->baseline, asked->base, command_line)},
      options_.wants_json() ? runner::to_json(*report, command_line) : runner::to_text(*report, command_line),
      report->kept.empty() ? kExitFailed : kExitPassed);
}

}  // namespace belay::app
