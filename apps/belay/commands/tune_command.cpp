// `belay tune`.
#include "base/termination.h"
#include "commands/commands.h"
#include "search/tune/tune.h"

namespace belay::app {

namespace {

struct TuneCommand {
  explicit TuneCommand(CLI::App& app) {
    options.add_description(app);
    add_repeatable(app, "--vary,--field", varied, "FIELD=LOW..HIGH",
                   "Also LOW..HIGH:STEP or A,B,C. block_dim and tiling_key count as fields");
    add_repeatable(app, "--vary-macro", macros, "NAME=A,B,C", "A macro for both sides. Also LOW..HIGH:STEP");
    options.add_dimensions(app, "Such as n=1000,100000: each candidate runs at each of these shapes");
    add_repeatable(app, "--derive", derived, "FIELD=FORMULA",
                   "A field that follows from others, such as 'each=total/block_dim'");
    add_number(app, "--candidates", limits.most_candidates, kCandidates,
               fmt::format("The most to try. Default: {}", limits.most_candidates));
    add_budget(app, limits.budget_seconds);
    options.add_expectations(app);
    options.add_replay(app);
    options.add_conduct(app);
  }

  Result<int> execute(const std::string& command_line) const {
    return options.carry_out([&] { return run(command_line); });
  }

  Result<int> run(const std::string& command_line) const {
    search::TuneRequest request = limits;
    if (options.has_dimensions()) BELAY_TRY(options.describe_shapes(request.cases));
    if (!options.has_dimensions()) request.cases.base = BELAY_TRY(options.request());
    request.macros = BELAY_TRY(parse_all(macros, "--vary-macro"));
    request.varied = BELAY_TRY(parse_all(varied, "--vary"));
    request.derived = BELAY_TRY(parse_all(derived, "--derive"));
    request.on_progress = [](uint64_t tried, uint64_t planned) {
      if (tried == 0) catch_one_interrupt();
      show_progress(fmt::format("tuning: {} of {} tried", tried, planned));
      return !was_interrupted();
    };
    const search::TuneReport report = BELAY_TRY(search::tune(request));
    return options.report({cases::verdict_of(report.telling().baseline, report.telling().request, command_line)},
                          options.wants_json() ? report::dump(json_of(report, command_line))
                                               : to_text(report, command_line, options.style()),
                          report.kept.empty() ? kExitFailed : kExitPassed);
  }

  CaseOptions options;
  search::TuneRequest limits;
  std::vector<std::string> varied;
  std::vector<std::string> macros;
  std::vector<std::string> derived;
};

}  // namespace

Action add_tune(CLI::App& command) { return action_of<TuneCommand>(command); }

}  // namespace belay::app
