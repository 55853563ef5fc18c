#include "case_options.h"

#include "base/processors.h"
#include "base/text.h"
#include "cases/judged_case.h"

namespace belay::app {
namespace {

// VALUE or NAME=VALUE
cases::NamedText with_optional_name(const std::string& word) {
  const size_t equals = word.find('=');
  return {std::string(trim(word.substr(0, equals == std::string::npos ? 0 : equals))), word.substr(equals + 1)};
}

}  // namespace

Result<std::vector<cases::NamedText>> parse_all(const std::vector<std::string>& arguments, std::string_view option) {
  return parse_all<cases::NamedText>(arguments, option, std::identity());
}

void add_third_party(CLI::App& app, fs::path& folder) {
  const auto store = [&folder](const std::string& text) {
    if (!fs::is_directory(text))
      throw CLI::ValidationError("--third-party " + shell_quote(text), "there is no such folder");
    folder = real_path(text);
  };
  app.add_option_function<std::string>("--third-party", store,
                                       "The folder that holds opbase and whatever else a library would download")
      ->type_name("DIR");
}

void add_budget(CLI::App& app, double& seconds) {
  add_number(app, "--budget,--time-budget", seconds, kSeconds,
             fmt::format("Stop after about this long. Default: {}", seconds))
      ->type_name("SECONDS");
}

CLI::Option* add_repeatable(CLI::App& app, const char* name, std::vector<std::string>& values, const char* form,
                            const char* help) {
  return app.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

void CaseOptions::add_description(CLI::App& app) {
  app.add_option("DIR", project_, "The operator project, with op_host and op_kernel; or a source file with a kernel")
      ->required();
  add_repeatable(app, "--op", request_.operators, "TYPE",
                 "Default: the project's only operator. Several run in order, on one stream");
  add_repeatable(app, "--input", inputs_, "NAME=SPEC",
                 "FILE.npy, DTYPE:SHAPE for random values, or DTYPE:SHAPE:FILE.bin");
  add_repeatable(app, "--output", outputs_, "NAME=DTYPE:SHAPE", "Wins over InferShape");
  add_repeatable(app, "--attr", attributes_, "NAME=VALUE", "Typed by the OpDef: 0.5, true, 1,1,0");
  add_repeatable(app, "--range", ranges_, "NAME=LOW..HIGH",
                 "Of random values. Default: -1..1, and -100..100 for integers");
  add_repeatable(app, "--values", values_, "NAME=HOW",
                 "Such as unique, sorted, cumulative, mixed or large; or a NumPy expression, or FILE.py:function");
  add_repeatable(app, "--format", formats_, "NAME=FORMAT", "Chooses among combinations that differ only in format");
  add_number(app, "--threads", request_.threads, kThreads, "In each block, for a source file with a SIMT kernel");
  app.add_flag("--sink", request_.sink, "Tile in two phases: at graph compile time, then on the device");
}

void CaseOptions::add_expectations(CLI::App& app) {
  add_repeatable(app, "--expect", expectations_, "NAME=WHAT",
                 "A .npy or .bin file, a NumPy expression, or FILE.py:function, which needs no NAME");
  add_tolerances(app);
}

void CaseOptions::add_tolerances(CLI::App& app) {
  add_repeatable(app, "--rtol", rtols_, "[NAME=]NUMBER", "For one output, or for all. Default: by dtype");
  add_repeatable(app, "--atol", atols_, "[NAME=]NUMBER", "Default: by the size of the expected values");
  add_repeatable(app, "--standard", standards_, "[NAME=]STANDARD", "Published tolerances: vendor or pytorch");
  add_repeatable(app, "--allow-unwritten", request_.partial_outputs, "NAME",
                 "An output that the kernel need not write in full");
}

void CaseOptions::add_dimensions(CLI::App& app, const char* help) {
  add_repeatable(app, "--dim", dimensions_, "NAME=LOW..HIGH", help);
}

void CaseOptions::add_watch(CLI::App& app) {
  app.add_flag("--watch", watches_, "Run again whenever a source is saved");
}

void CaseOptions::add_block_dim(CLI::App& app) {
  add_number(app, "--block-dim", request_.replay.block_dim, kBlocks, "Default: the tiling function's");
}

void CaseOptions::add_replay(CLI::App& app) {
  engine::Replay& replay = request_.replay;
  app.add_option("--tiling-data", tiling_file_,
                 "Raw tiling bytes, such as CANN saved, in place of the tiling function's")
      ->type_name("FILE");
  add_repeatable(app, "--set", fields_, "FIELD=VALUE", "A field of the tiling, in place of what the function stored");
  add_block_dim(app);
  add_number(app, "--tiling-key", replay.key, kTilingKeys, "Default: the tiling function's");
  add_number(app, "--workspace-bytes", replay.workspace_bytes, kCaseBytes,
             "With the system's part. Default: the tiling function's");
}

void CaseOptions::add_conduct(CLI::App& app, double timeout_seconds) {
  add_repeatable(app, "-I", include_directories_, "DIR", "For both sides, beside those in the project's CMakeLists");
  add_repeatable(app, "-D", macros_, "NAME[=VALUE]", "A macro for both sides");
  add_third_party(app, request_.third_party);
  app.add_option("--soc", request_.soc, "Default: from those that the operator registers")->type_name("NAME");
  app.add_flag("--deterministic", request_.deterministic,
               "GetDeterministic gives 1, and atomic sums of floats must have a fixed order");
  add_number(app, "--ranks", request_.ranks, kRanks,
             "Chips that run the case together, for HCCL; each has its own tensors");
  add_number(app, "--seed", seed_, kSeeds, "Of all that is random. Default: 0");
  request_.jobs = usable_processors();
  add_number(app, "--jobs", request_.jobs, kJobs, "Processors to use; results do not depend on it. Default: all");
  request_.timeout_seconds = timeout_seconds;
  add_number(app, "--timeout", request_.timeout_seconds, kSeconds,
             fmt::format("For each call into the operator. Default: {}", timeout_seconds))
      ->type_name("SECONDS");
  auto* no_check = app.add_flag("--no-check", no_check_, "Check only what keeps the run inside its memories");
  app.add_flag("--strict", strict_, "Warnings are errors, and so are reads of the allocator's slack")
      ->excludes(no_check);
  app.add_flag("--no-fast-path", no_fast_path_, "Check each instruction in full; results do not depend on it");
  policy_.add(app);
  app.add_option("--auto-sync,--cce-auto-sync", auto_sync_,
                 "Whether the compiler synchronises. Default: as the project's CMake files say")
      ->check(CLI::IsMember({"on", "off"}, CLI::ignore_case));
  app.add_flag("--json", json_, "Print one JSON object, and nothing else, on standard output");
  app.add_option("--junit", junit_file_, "Write JUnit XML; - is standard output")->type_name("FILE");
  app.add_option("--sarif", sarif_file_, "Write SARIF; - is standard output")->type_name("FILE");
}

void CaseOptions::add_judge(CLI::App& app) {
  CLI::Option* judge = app.add_flag("--judge", request_.is_judged,
                                    "Grade code that is not yours: it has no say in its verdict, and values are fresh");
  for (const char* name : {"--no-check", "--suppressions", "--write-suppressions"}) judge->excludes(name);
}

Result<std::vector<std::string>> CaseOptions::compiler_flags() const {
  std::vector<std::string> flags;
  for (const std::string& directory : include_directories_) {
    if (!fs::is_directory(directory)) return error("-I {}: there is no such folder", shell_quote(directory));
    flags.push_back("-I" + fs::absolute(directory).string());
  }
  for (const std::string& macro : macros_) flags.push_back("-D" + macro);
  return flags;
}

Result<cases::Request> CaseOptions::request_without_tensors() const {
  if (int{json_} + int{junit_file_ == "-"} + int{sarif_file_ == "-"} > 1)
    return error("only one of --json, --junit - and --sarif - can have standard output");
  cases::Request request = request_;
  request.project = project_;
  request.compiler_flags = BELAY_TRY(compiler_flags());
  request.tolerances = BELAY_TRY(cases::parse_tolerances(
      mapped(rtols_, with_optional_name), mapped(atols_, with_optional_name), mapped(standards_, with_optional_name)));
  request.replay.data_file = tiling_file_;
  request.replay.fields = BELAY_TRY(parse_all(fields_, "--set"));
  for (const auto& [name, text] : BELAY_TRY(parse_all(values_, "--values"))) request.values.push_back({name, text});
  request.formats = BELAY_TRY(parse_all(formats_, "--format"));
  request.attributes = BELAY_TRY(parse_all(attributes_, "--attr"));
  for (const std::string& text : expectations_) {
    const auto expected = cases::parse_expected(text);
    if (!expected) return expected.failure().within("--expect: ");
    request.expectations.push_back(*expected);
  }
  request.checks = no_check_ ? check::Level::kOff : strict_ ? check::Level::kStrict : check::Level::kOn;
  request.fast_path = !no_fast_path_;
  if (!auto_sync_.empty()) request.auto_sync = lower_case(auto_sync_) == "on";
  request.policy = BELAY_TRY(policy_.over({}));
  request.output_descriptor = json_ || prints_a_file() ? STDERR_FILENO : STDOUT_FILENO;
  request.seed = seed_.value_or(0);
  if (request.is_judged) cases::prepare_to_judge(request, seed_.has_value());
  return request;
}

std::string CaseOptions::repeating(const std::string& command_line, const cases::Request& request) const {
  if (!request.is_judged || seed_) return command_line;
  const size_t at = command_line.find(" --judge");
  return std::string(command_line).insert(at, fmt::format(" --seed {}", request.seed));
}

Result<cases::Request> CaseOptions::request() const {
  cases::Request request = BELAY_TRY(request_without_tensors());
  request.inputs = BELAY_TRY(parse_all<cases::TensorSpec>(inputs_, "--input", cases::parse_input));
  request.ranges = BELAY_TRY(parse_all<cases::Range>(ranges_, "--range", cases::parse_range));
  request.outputs = BELAY_TRY(parse_all<cases::TensorSpec>(outputs_, "--output", cases::parse_output));
  return request;
}

Status CaseOptions::describe_shapes(search::SweepRequest& request) const {
  request.dimensions = BELAY_TRY(parse_all<search::Dimension>(dimensions_, "--dim", search::parse_dimension));
  request.base = BELAY_TRY(request_without_tensors());
  for (const bool are_inputs : {true, false}) {
    const auto parse = [&](const cases::NamedText& named) {
      return search::parse_pattern(named, are_inputs, request.dimensions);
    };
    (are_inputs ? request.inputs : request.outputs) = BELAY_TRY(
        parse_all<search::Pattern>(are_inputs ? inputs_ : outputs_, are_inputs ? "--input" : "--output", parse));
  }
  request.ranges = BELAY_TRY(parse_all(ranges_, "--range"));
  request.name_tensors();
  return {};
}

}  // namespace belay::app
