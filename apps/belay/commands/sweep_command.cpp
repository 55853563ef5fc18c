// `belay sweep`.
#include <csignal>

#include "base/termination.h"
#include "commands/commands.h"
#include "search/sweep/sweep.h"

namespace belay::app {
namespace {

struct SweepCommand {
  explicit SweepCommand(CLI::App& app) {
    options.add_description(app);
    add_repeatable(app, "--dim", dimensions, "NAME=LOW..HIGH",
                   "Also LOW..HIGH:STEP or A,B,C. Shapes and attributes may use the name");
    options.add_expectations(app);
    add_number(app, "--shapes", limits.shapes, kShapes,
               fmt::format("To run for each SoC and dtype combination. Default: {}", limits.shapes));
    add_budget(app, limits.budget_seconds);
    app.add_option("--memory", limits.memory_bytes, "Larger shapes are only tiled; 0 runs no kernel. Default: 256M")
        ->type_name("BYTES")
        ->transform(CLI::AsSizeValue(false).description(""));
    app.add_option("--shard", shard, "Run the I-th of N equal parts")->type_name("I/N");
    options.add_conduct(app, search::kSweepTimeoutSeconds);
    app.footer("The dtype `any` sweeps the OpDef's combinations, and without --soc every registered SoC is swept.");
  }

  Result<search::SweepRequest> request() const {
    search::SweepRequest request = limits;
    request.base = BELAY_TRY(options.request_without_tensors());
    request.dimensions = BELAY_TRY(parse_all<search::Dimension>(dimensions, "--dim", search::parse_dimension));
    const auto patterns = [&](const std::vector<std::string>& arguments, bool are_inputs) {
      return parse_all<search::Pattern>(
          arguments, are_inputs ? "--input" : "--output",
          [&](const cases::NamedText& named) { return search::parse_pattern(named, are_inputs, request.dimensions); });
    };
    request.inputs = BELAY_TRY(patterns(options.inputs, true));
    request.outputs = BELAY_TRY(patterns(options.outputs, false));
    if (request.memory_bytes > engine::kMaxCaseBytes) return error("--memory is past the limit of 16 GiB");

    std::tie(request.shard_index, request.shard_count) = BELAY_TRY(parse_shard(shard));
    return request;
  }

  Result<int> execute(const std::string& command_line) const {
    BELAY_TRY(options.claim_files());
    return options.note_failure(run(command_line));
  }

  Result<int> run(const std::string& command_line) const {
    search::SweepRequest asked = BELAY_TRY(request());
    asked.on_progress = [](const search::SweepProgress& progress) {
      show_progress(fmt::format("{}: {} tiled, {} of {} run, {} found", progress.activity, progress.shapes_tiled,
                                progress.shapes_run, std::max(progress.shapes_planned, progress.shapes_run),
                                progress.failures));
      return !was_interrupted();
    };
    catch_one_interrupt();
    auto report = search::sweep(asked);
    if (!report) return was_interrupted() ? error("interrupted before any shape had run") : report.failure();
    if (asked.shard_count > 1) report->ledger.keep_only_stale();
    const int status =
        was_interrupted() && report->status() != "failed" ? 128 + SIGINT : exit_status_of(report->status());
    return options.report(
        search::verdicts_of(*report, command_line),
        options.wants_json() ? report::dump(json_of(*report, command_line)) : to_text(*report, options.style()),
        status);
  }

  CaseOptions options;
  search::SweepRequest limits;
  std::vector<std::string> dimensions;
  std::string shard = "1/1";
};

}  // namespace

Action add_sweep(CLI::App& command) { return action_of<SweepCommand>(command); }

}  // namespace belay::app
