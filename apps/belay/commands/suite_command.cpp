// `belay test`, and `belay run --cases`.
#include "base/text.h"
#include "commands/commands.h"
#include "suite/suite.h"

namespace belay::app {

Result<int> run_cases(const CaseOptions& options, suite::SuiteRequest request, const std::string& command_line) {
  const cases::Request& base = request.base = BELAY_TRY(options.request());
  if (!base.inputs.empty() || !base.outputs.empty() || !base.attributes.empty() || !base.operators.empty() ||
      !base.expectations.empty())
    return error(
        "the case file describes the case, so --cases goes without --op, --input, --output, --attr and --expect");
  size_t done = 0;
  request.on_verdict = [&](const report::Verdict& verdict, size_t operators_done, size_t operators) {
    if (!options.wants_json()) print_report(options.report_stream(), suite::to_text(verdict, options.style()));
    show_progress(
        fmt::format("running cases: {} done{}", ++done,
                    operators < 2 ? "" : fmt::format(", at operator {} of {}", operators_done + 1, operators)));
  };
  show_progress("compiling, and running the first case");
  const auto verdicts = BELAY_TRY(suite::run_suite(request));
  return options.report(verdicts,
                        options.wants_json()
                            ? report::dump(suite::json_of(verdicts, options.repeating(command_line, base)))
                            : suite::summary_text(verdicts, options.style()),
                        exit_status_of(suite::status_of(verdicts)));
}

// 0/N and N/N are one shard, so that counting from 0 and from 1 both cover the whole.
Result<std::pair<uint64_t, uint64_t>> parse_shard(const std::string& shard) {
  const std::vector<std::string_view> parts = split(shard, '/');
  const auto index = parts.size() == 2 ? parse_number<uint64_t>(parts[0]) : std::nullopt;
  const uint64_t count = index ? parse_number<uint64_t>(parts[1]).value_or(0) : 0;
  if (count == 0 || *index > count) return error("--shard: '{}' is not I/N with I at most N, such as 2/4", shard);
  return std::pair((*index == 0 ? count : *index) - 1, count);
}

namespace {

struct TestCommand {
  explicit TestCommand(CLI::App& app) {
    app.add_option("PATH", paths, "Case files, operators, libraries, and folders to search")->required();
    add_repeatable(app, "--case", names, "NAME", "Only the cases of this name");
    add_repeatable(app, "--only", kinds, "KIND",
                   "Only the tests of this kind: host, kernel, examples, others or cases");
    app.add_option("--max-cases", most_cases, "Of each case file or test program; of the test kit's, the smallest")
        ->type_name("N")
        ->check(CLI::PositiveNumber);
    app.add_option("--shard", shard, "Test the I-th of N equal parts of the operators")->type_name("I/N");
    options.add_tolerances(app);
    options.add_conduct(app);
    options.add_judge(app);
  }

  Result<int> execute(const std::string& command_line) const {
    return options.carry_out([&] { return run(command_line); }, {}, {}, {paths.begin(), paths.end()});
  }

  Result<int> run(const std::string& command_line) const {
    suite::SuiteRequest request{.paths = {paths.begin(), paths.end()}, .names = names, .most_cases = most_cases};
    for (const std::string& kind : kinds) {
      const auto* known = std::ranges::find(suite::kKindNames, lower_case(kind));
      if (known == std::end(suite::kKindNames))
        return error("--only: unknown kind '{}'; choose from: {}", kind, fmt::join(suite::kKindNames, ", "));
      request.kinds.insert(static_cast<suite::Kind>(known - std::begin(suite::kKindNames)));
    }
    std::tie(request.shard_index, request.shard_count) = BELAY_TRY(parse_shard(shard));
    return run_cases(options, std::move(request), command_line);
  }

  CaseOptions options;
  std::vector<std::string> paths;
  std::vector<std::string> names;
  std::vector<std::string> kinds;
  std::optional<size_t> most_cases;
  std::string shard = "1/1";
};

}  // namespace

Action add_test(CLI::App& command) { return action_of<TestCommand>(command); }

}  // namespace belay::app
