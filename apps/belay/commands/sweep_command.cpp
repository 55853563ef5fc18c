#include "commands/sweep_command.h"

#include "base/termination.h"
#include "exit_status.h"
#include "terminal.h"

namespace belay::app {
namespace {

constexpr double kTimeoutSeconds = 10;

}  // namespace

SweepCommand::SweepCommand(CLI::App& parent)
    : command_(parent.add_subcommand("sweep", "Run many shapes, and shrink each failure to the smallest")) {
  CLI::App& app = *command_;
  options_.add_description(app);
  add_repeatable(app, "--dim", dimensions_, "NAME=LOW..HIGH",
                 "Also LOW..HIGH:STEP or A,B,C. Shapes and attributes may use the name");
  options_.add_expectations(app);
  app.add_option("--shapes", limits_.shapes,
                 fmt::format("To run for each SoC and dtype combination. Default: {}", limits_.shapes))
      ->check(within<uint64_t>(1, 1000000));
  add_budget(app, limits_.budget_seconds);
  app.add_option("--memory", limits_.memory_bytes, "Larger shapes are only tiled; 0 runs no kernel. Default: 256M")
      ->type_name("BYTES")
      ->transform(CLI::AsSizeValue(false).description(""));
  app.add_option("--shard", shard_, "Run the I-th of N equal parts")->type_name("I/N");
  options_.add_conduct(app, kTimeoutSeconds);
  app.footer("The dtype `any` sweeps the OpDef's combinations, and without --soc every registered SoC is swept.");
}

Result<runner::SweepRequest> SweepCommand::request() const {
  runner::SweepRequest request = limits_;
  request.base = BELAY_TRY(options_.request_without_tensors());
  request.inputs = options_.inputs;
  request.outputs = options_.outputs;
  request.dimensions = BELAY_TRY(parse_all(dimensions_, "--dim", runner::parse_dimension));
  if (request.memory_bytes > runner::kMaxCaseBytes) return error("--memory is past the limit of 16 GiB");

  // 0/N and N/N are one shard, so that counting from 0 and from 1 both cover the plan.
  const std::vector<std::string_view> parts = split(shard_, '/');
  const auto index = parts.size() == 2 ? parse_number<uint64_t>(parts[0]) : std::nullopt;
  request.shard_count = index ? parse_number<uint64_t>(parts[1]).value_or(0) : 0;
  if (request.shard_count == 0 || *index > request.shard_count)
    return error("--shard: '{}' is not I/N with I at most N, such as 2/4", shard_);
  request.shard_index = (*index == 0 ? request.shard_count : *index) - 1;
  return request;
}

int SweepCommand::execute(const std::string& command_line) const {
  if (const Status claimed = options_.claim_files(); !claimed) return refuse(claimed.failure(), options_.wants_json());
  auto asked = request();
  if (!asked) return options_.refuse(asked.failure());
  asked->on_progress = [](const runner::SweepProgress& progress) {
    show_progress(fmt::format("{}: {} tiled, {} of {} run, {} found", progress.activity, progress.shapes_tiled,
                              progress.shapes_run, std::max(progress.shapes_planned, progress.shapes_run),
                              progress.failures));
    return !was_interrupted();
  };
  catch_one_interrupt();
  const auto report = runner::sweep(*asked);
  clear_progress();
  if (!report)
    return options_.refuse(was_interrupted() ? error("interrupted before any shape had run") : report.failure());
  const int status = report->status() == "failed"  ? kExitFailed
                     : was_interrupted()           ? 128 + SIGINT
                     : report->status() == "error" ? kExitBadInput
                                                   : kExitPassed;
  return options_.report(runner::verdicts_of(*report, command_line),
                         options_.wants_json() ? runner::to_json(*report, command_line) : runner::to_text(*report),
                         status);
}

}  // namespace belay::app
