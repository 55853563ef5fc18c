// `belay sweep`.
#include <csignal>

#include "base/termination.h"
#include "commands/commands.h"
#include "output_files.h"
#include "search/sweep/sweep.h"

namespace belay::app {
namespace {

struct SweepCommand {
  explicit SweepCommand(CLI::App& app) {
    options.add_description(app);
    options.add_dimensions(app, "Also LOW..HIGH:STEP or A,B,C. Shapes, ranges and attributes may use the name");
    options.add_expectations(app);
    add_number(app, "--shapes", limits.shapes, kShapes,
               fmt::format("To run for each SoC and dtype combination. Default: {}", limits.shapes));
    add_budget(app, limits.budget_seconds);
    app.add_option("--memory", limits.memory_bytes, "Larger shapes are only tiled; 0 runs no kernel. Default: 256M")
        ->type_name("BYTES")
        ->transform(CLI::AsSizeValue(false).description(""));
    app.add_option("--shard", shard, "Run the I-th of N equal parts")->type_name("I/N");
    app.add_option("--lcov", lcov_file, "Write the lines and branches that the shapes reach")->type_name("FILE");
    options.add_block_dim(app);
    options.add_conduct(app, search::kSweepTimeoutSeconds);
    app.footer(
        "The dtype `any` sweeps the OpDef's combinations, and without --soc each count of cores of each registered "
        "family is swept.");
  }

  Result<search::SweepRequest> request() const {
    search::SweepRequest request = limits;
    BELAY_TRY(options.describe_shapes(request));
    if (request.memory_bytes > engine::kMaxCaseBytes) return error("--memory is past the limit of 16 GiB");

    std::tie(request.shard_index, request.shard_count) = BELAY_TRY(parse_shard(shard));
    return request;
  }

  Result<int> execute(const std::string& command_line) const {
    return options.carry_out([&] { return run(command_line); }, {{lcov_file, "--lcov"}});
  }

  Result<int> run(const std::string& command_line) const {
    if (lcov_file == "-") return error("--lcov needs a file, not standard output");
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
    const int reported = options.report(
        search::verdicts_of(*report, command_line),
        options.wants_json() ? report::dump(json_of(*report, command_line)) : to_text(*report, options.style()),
        status);
    const Status written =
        lcov_file.empty() ? Status() : deliver(lcov_file, to_lcov(report->coverage, report->project_root));
    return written ? reported : refuse(written.failure(), false);
  }

  CaseOptions options;
  search::SweepRequest limits;
  std::string shard = "1/1";
  std::string lcov_file;
};

}  // namespace

Action add_sweep(CLI::App& command) { return action_of<SweepCommand>(command); }

}  // namespace belay::app
