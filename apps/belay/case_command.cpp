#include "case_command.h"

#include <sched.h>

#include "base/text.h"
#include "runner/run_case.h"

namespace belay::app {
namespace {

constexpr unsigned kMaxJobs = 1024;
constexpr double kMaxTimeoutSeconds = 1e6;

unsigned usable_processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

template <typename T>
CLI::Validator within(T lowest, T highest) {
  return {[=](const std::string& text) {
            const auto value = parse_number<T>(text);
            return value && *value >= lowest && *value <= highest
                       ? ""
                       : fmt::format("'{}' is not a number from {} to {}", text, lowest, highest);
          },
          ""};
}

template <typename T>
Result<std::vector<T>> parse_all(const std::vector<std::string>& arguments, std::string_view option,
                                 Result<T> (*parse)(std::string_view)) {
  std::vector<T> values;
  for (const std::string& argument : arguments) {
    auto value = parse(argument);
    if (!value) return error("{}: {}", option, value.failure().message);
    values.push_back(std::move(*value));
  }
  return values;
}

}  // namespace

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
  const auto repeatable = [&](const char* name, std::vector<std::string>& values, const char* form, const char* help) {
    app.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
  };
  app.add_option("DIR", project_, "The operator project: the folder with op_host and op_kernel")->required();
  repeatable("--op", request_.operators, "TYPE",
             "Default: the project's only operator. Several run in order, on one stream");
  app.add_option("--soc", request_.soc, "Default: the first SoC that the operator registers")->type_name("NAME");
  repeatable("--input", inputs_, "NAME=SPEC", "FILE.npy, DTYPE:SHAPE for random values, or DTYPE:SHAPE:FILE.bin");
  repeatable("--output", outputs_, "NAME=DTYPE:SHAPE", "Wins over InferShape");
  repeatable("--attr", attributes_, "NAME=VALUE", "Typed by the OpDef: 0.5, true, 1,1,0");
  repeatable("--range", ranges_, "NAME=LOW..HIGH", "Of random values. Default: -1..1, and -100..100 for integers");
  repeatable("--format", formats_, "NAME=FORMAT", "Chooses among combinations that differ only in format");
  app.add_option("--seed", request_.seed, "Of random values. Default: 0")->check(within<uint64_t>(0, UINT64_MAX));
  app.add_flag("--sink", request_.sink, "Tile in two phases: at graph compile time, then on the device");
  if (runs_kernel) {
    repeatable("--expect", expectations_, "NAME=WHAT",
               "A .npy or .bin file, or a NumPy expression over inputs and attributes");
    app.add_option_function<double>(
           "--rtol", [this](double value) { request_.rtol = value; }, "Default: by dtype")
        ->check(within(0.0, 1e38));
    app.add_option_function<double>(
           "--atol", [this](double value) { request_.atol = value; }, "Default: by dtype")
        ->check(within(0.0, 1e38));
    app.add_option("--save", save_directory_, "Write each output as DIR/NAME.npy")->type_name("DIR");
  }
  request_.jobs = usable_processors();
  app.add_option("--jobs", request_.jobs, "Host threads; results do not depend on it. Default: all")
      ->check(within(1U, kMaxJobs));
  app.add_option("--timeout", request_.timeout_seconds, "For each call into the operator. Default: 60")
      ->type_name("SECONDS")
      ->check(within(0.001, kMaxTimeoutSeconds));
  auto* no_check = app.add_flag("--no-check", no_check_, "Check only what keeps the run inside its memories");
  app.add_flag("--strict", strict_, "Warnings are errors, and so are reads of the allocator's slack")
      ->excludes(no_check);
  app.add_flag("--json", json_, "Print one JSON object, and nothing else, on standard output");
  app.footer(fmt::format(
      "Example:\n  belay {} examples/scale_add --input x=float32:3,33337 --input y=float32:3,33337 --attr alpha=0.5{}",
      app.get_name(),
      runs_kernel ? " --expect 'z=x*alpha+y'"
                  : "\n\nBelay's own tilers:\n  belay tile matmul --help\n  belay tile conv3d-backprop-input --help"));
}

Result<runner::Request> CaseCommand::request() const {
  runner::Request request = request_;
  request.project = project_;
  request.save_directory = save_directory_;
  request.inputs = BELAY_TRY(parse_all(inputs_, "--input", runner::parse_input));
  request.outputs = BELAY_TRY(parse_all(outputs_, "--output", runner::parse_output));
  request.ranges = BELAY_TRY(parse_all(ranges_, "--range", runner::parse_range));
  request.formats = BELAY_TRY(parse_all(formats_, "--format", runner::parse_named));
  request.attributes = BELAY_TRY(parse_all(attributes_, "--attr", runner::parse_named));
  request.expectations = BELAY_TRY(parse_all(expectations_, "--expect", runner::parse_named));
  request.checks = no_check_ ? check::Level::kOff : strict_ ? check::Level::kStrict : check::Level::kOn;
  request.output_descriptor = json_ ? STDERR_FILENO : STDOUT_FILENO;
  return request;
}

int CaseCommand::execute(const std::string& command_line) const {
  const auto asked = request();
  const auto report = !asked ? asked.failure() : runs_kernel_ ? runner::run_case(*asked) : runner::tile_case(*asked);
  if (!report) return refuse(report.failure(), json_);
  fmt::print("{}", json_ ? runner::to_json(*report, command_line) : runner::to_text(*report, command_line));
  return report->passed() ? kExitPassed : kExitFailed;
}

}  // namespace belay::app
