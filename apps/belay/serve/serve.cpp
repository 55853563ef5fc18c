#include "serve/serve.h"

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "base/installation.h"
#include "belay/version.h"
#include "cases/command_line.h"
#include "cases/judged_case.h"
#include "engine/warm_projects.h"
#include "output_files.h"
#include "project/project_files.h"
#include "report/profile_comparison.h"
#include "scaffold/prototype.h"
#include "search/sweep/sweep.h"
#include "search/tune/tune.h"
#include "serve/question.h"
#include "suite/suite.h"

namespace belay::app {
namespace {

using engine::WarmProjects;

// Each keeps a worker.
constexpr size_t kWarmProjects = 16;

struct Answer {
  Json json{{"status", "passed"}};
  std::vector<std::string> parts;
  std::vector<report::TensorReport> outputs;  // whose bytes come last
};

Spelling python_spelling() {
  return {{"{keyword}=", "{keyword}={value}", R"({keyword}={{"{subject}": {value}}})"},
          {{"input", {"an input", "{value}", "its input {subject}"}},
           {"output", {"naming the output", "", R"({subject}="{value}")"}},
           {"attr", {"", "", "{subject}={value}"}},
           {"dim", {"over=", "", R"(over={{"{subject}": "{value}"}})"}},
           {"vary", {"", "", R"(vary={{"{subject}": "{value}"}})"}},
           {"range", {"ranges="}},
           {"format", {"formats="}},
           {"set", {"fields="}},
           {"lcov", {"the report's lcov"}},
           {"block-dim", {"", "blocks={value}"}},
           {"no-check", {"check=False"}},
           {"I", {"include_dirs="}},
           {"D", {"defines="}},
           {"tile", {"tiling()"}}}};
}

Json parameters_json(const std::vector<host::Parameter>& parameters) {
  Json list = Json::array();
  for (const host::Parameter& parameter : parameters) {
    Json dtypes = Json::array();
    for (const ge::DataType dtype : parameter.dtypes) dtypes.push_back(name_of(static_cast<DataType>(dtype)));
    list.push_back({{"name", parameter.name},
                    {"optional", parameter.presence == host::Presence::kOptional},
                    {"dynamic", parameter.presence == host::Presence::kDynamic},
                    {"dtypes", dtypes}});
  }
  return list;
}

Json operator_json(const host::OperatorDescription& op) {
  Json attributes = Json::array();
  for (const host::Attribute& attribute : op.attributes) {
    attributes.push_back({{"name", attribute.name},
                          {"type", scaffold::spelling_of(attribute.value.type)},
                          {"optional", !attribute.is_required || attribute.has_default}});
  }
  return {{"op", op.type},
          {"inputs", parameters_json(op.general.inputs)},
          {"outputs", parameters_json(op.general.outputs)},
          {"attributes", attributes},
          {"kernel_parameters", op.kernel_parameters}};
}

// For a session whose project has been described.
Result<Json> signature_of(const engine::Session& session) {
  const auto operators = BELAY_TRY(select_operators(session));
  Json json{{"status", "passed"}, {"soc", BELAY_TRY(select_soc(*operators.back(), session))->name}};
  json["revision"] = session.workbench.host->digest;
  for (const host::OperatorDescription* op : operators) json["operators"].push_back(operator_json(*op));
  return json;
}

Status write_suppressions(const cases::Request& request, const Ledger& ledger) {
  if (!request.policy.file_to_write.empty()) BELAY_TRY(write_drafts(ledger, request.policy.file_to_write));
  return {};
}

Answer answer_with(report::Report report, const cases::Request& request, const std::string& verb) {
  const std::string command = command_line_of(request, verb, !report.findings.empty());
  Answer answer{json_of(report, command), {to_text(report, command)}};
  for (const auto* tensors : {&report.outputs, &report.inputs, &report.expected})
    std::ranges::copy(*tensors, std::back_inserter(answer.outputs));
  return answer;
}

Result<Answer> answer_request(const Question& question, WarmProjects& projects, cases::Request request) {
  const std::string verb = question["verb"];
  const auto workbench = BELAY_TRY(projects.find(request.project, request.choices()));
  BELAY_TRY(request.policy.read_files(workbench->project.root));
  request.keeps_values = question["keeps_values"] == true;

  // The package sorts a call's arguments by the signature that it last saw, and says which that is.
  if (engine::Session session(request, *workbench); BELAY_TRY(describe(session)) != nullptr) {
    if (verb == "describe") return Answer{BELAY_TRY(signature_of(session))};
    if (question["revision"] != workbench->host->digest) return Answer{{{"status", "stale"}}};
  }
  if (request.is_judged && verb == "run")
    return answer_with(judge_case(request, [&] { return Result<cases::Workbench*>(workbench.get()); }), request, verb);
  const PictureFiles pictures{question.text(question["html"]), question.text(question["trace"])};
  if (verb == "profile") request.timing = {.is_timing_only = question["timing_only"] == true};
  if (verb == "profile" || !pictures.html.empty()) {
    BELAY_TRY(pictures.ask_for(request));
    BELAY_TRY(check_files(pictures.destinations(), {}, [&] {
      std::vector<fs::path> files = cases::files_read_by(request);
      std::ranges::copy(project::files_of(workbench->project), std::back_inserter(files));
      return files;
    }));
  }
  const bool runs = verb == "run" || verb == "profile";
  const cases::Goal goal = runs ? cases::Goal::kRun : verb == "infer" ? cases::Goal::kBind : cases::Goal::kTile;
  report::Report report = BELAY_TRY(run_case(*workbench, request, goal));
  if (request.is_judged) report.judgement = {request.seed, report::fault_of(report.findings, false)};
  if (!pictures.html.empty() || !pictures.trace.empty())
    BELAY_TRY(pictures.write(report, command_line_of(request, verb, !report.findings.empty())));
  BELAY_TRY(write_suppressions(request, report.ledger));
  return answer_with(std::move(report), request, runs ? verb : "tile");
}

Result<Answer> answer_case(const Question& question, WarmProjects& projects) {
  const cases::Request request = BELAY_TRY(question.request());
  Result<Answer> given = answer_request(question, projects, request);
  return given || !request.is_judged ? given : answer_with(rejection(request, given.failure()), request, "run");
}

// Paths need not be UTF-8, so they go as parts: the root's, then the files'.
Result<Answer> answer_files(const Question& question, WarmProjects& projects) {
  const cases::Request request = BELAY_TRY(question.request());
  const auto workbench = BELAY_TRY(projects.find(request.project, request.choices()));
  Answer answer{.parts = {workbench->project.root}};
  for (const fs::path& file : project::files_of(workbench->project)) answer.parts.push_back(file);
  Policy policy = request.policy;
  BELAY_TRY(policy.read_files(workbench->project.root));
  for (const Policy::ReadFile& file : policy.files) answer.parts.push_back(file.contents->path);
  return answer;
}

Result<search::SweepRequest> shapes_asked(const Question& question) {
  search::SweepRequest request{BELAY_TRY(question.request_without_tensors())};
  request.ranges = question.ranges();
  for (const auto& named : question.named_texts(question["over"]))
    request.dimensions.push_back(BELAY_TRY(search::parse_dimension(named)));
  for (const bool is_input : {true, false}) {
    const auto parse = [&](const cases::NamedText& named) {
      return parse_pattern(named, is_input, request.dimensions);
    };
    (is_input ? request.inputs : request.outputs) =
        BELAY_TRY(question.tensors(is_input ? "inputs" : "outputs", parse, &search::Pattern::spec));
  }
  if (!question["launch"].is_null())
    request.launch = {"", question.text(question["launch"]["text"]), std::nullopt,
                      question.part(question["launch"]["function"])};
  return request;
}

Result<search::SweepReport> sweep_shard(const Question& question) {
  search::SweepRequest request = BELAY_TRY(shapes_asked(question));
  if (question["timeout"].is_null()) request.base.timeout_seconds = search::kSweepTimeoutSeconds;
  request.base.output_descriptor = -1;
  BELAY_TRY(question.read_number("shapes", kShapes, request.shapes));
  BELAY_TRY(question.read_number("budget", kSeconds, request.budget_seconds));
  if (std::string memory = question.text(question["memory"]); !memory.empty()) {
    if (const std::string failure = CLI::AsSizeValue(false)(memory); !failure.empty())
      return error("memory: {}", failure);
    request.memory_bytes = BELAY_TRY(kCaseBytes.read(memory));
  }
  std::tie(request.shard_index, request.shard_count) = question["shard"].get<std::pair<uint64_t, uint64_t>>();
  search::SweepReport report = BELAY_TRY(search::sweep(request));
  BELAY_TRY(write_suppressions(request.base, report.ledger));
  return report;
}

// A shard's report may go to another machine before it is merged.
Result<Answer> answer_sweep(const Question& question, WarmProjects& /*projects*/) {
  return Answer{.parts = {BELAY_VERSION ":" + process::encode(sweep_shard(question))}};
}

Result<Answer> answer_merge(const Question& question, WarmProjects& /*projects*/) {
  constexpr std::string_view kMark = BELAY_VERSION ":";
  std::vector<Result<search::SweepReport>> shards;
  for (const Json& shard : question["shards"]) {
    const std::string_view bytes = question.part(shard);
    if (!bytes.starts_with(kMark)) return error("the executor's workers must have Belay {} too", BELAY_VERSION);
    shards.push_back(BELAY_TRY(process::decode<Result<search::SweepReport>>(bytes.substr(kMark.size()))));
  }
  const search::SweepReport whole = BELAY_TRY(merge_shards(std::move(shards)));
  Answer answer{json_of(whole, "")};
  answer.json["lcov"] = to_lcov(whole.coverage, whole.project_root);
  answer.json.erase("command");
  return answer;
}

Result<Answer> answer_tune(const Question& question, WarmProjects& /*projects*/) {
  search::TuneRequest request{BELAY_TRY(shapes_asked(question))};
  if (request.cases.dimensions.empty()) request.cases.base = BELAY_TRY(question.request());
  request.macros = question.named_texts(question["vary_macros"]);
  request.varied = question.named_texts(question["vary"]);
  request.derived = question.named_texts(question["derive"]);
  BELAY_TRY(question.read_number("candidates", kCandidates, request.most_candidates));
  BELAY_TRY(question.read_number("budget", kSeconds, request.budget_seconds));
  const search::TuneReport report = BELAY_TRY(search::tune(request));
  const auto& [shape, own, baseline] = report.telling();
  BELAY_TRY(write_suppressions(own, baseline.ledger));
  std::string command = command_line_of(own, "tune", !baseline.findings.empty());
  for (const auto& [option, list] :
       {std::pair("vary", &request.varied), {"vary-macro", &request.macros}, {"derive", &request.derived}}) {
    for (const auto& [name, text] : *list)
      command += fmt::format(" --{} {}", option, shell_quote(fmt::format("{}={}", name, text)));
  }
  return Answer{json_of(report, command)};
}

Result<Answer> answer_cores(const Question& question, WarmProjects& /*projects*/) {
  const arch::Soc& soc = *BELAY_TRY(arch::find_soc(question.text(question["soc"])));
  return Answer{
      {{"status", "passed"}, {"cores", {{"vector_cores", soc.vector_cores()}, {"cube_cores", soc.cube_cores}}}}};
}

Result<Answer> answer_compare(const Question& question, WarmProjects& /*projects*/) {
  Answer answer{BELAY_TRY(report::compare_profiles(question["before"], question["after"]))};
  answer.parts = {report::comparison_text(answer.json)};
  answer.json["status"] = "passed";
  return answer;
}

Result<Answer> answer_test(const Question& question, WarmProjects& /*projects*/) {
  suite::SuiteRequest request{BELAY_TRY(question.request())};
  const std::string command = command_line_of(request.base, "test");
  request.paths = {std::exchange(request.base.project, {})};
  const std::vector<report::Verdict> verdicts = BELAY_TRY(run_suite(request));
  BELAY_TRY(write_suppressions(request.base, ledger_of(verdicts)));
  return Answer{suite::json_of(verdicts, command)};
}

Result<Answer> answer(const process::Message& message, WarmProjects& projects) {
  static const std::map<std::string, decltype(&answer_case)> kVerbs{
      {"describe", answer_case}, {"tile", answer_case},   {"run", answer_case},        {"infer", answer_case},
      {"profile", answer_case},  {"files", answer_files}, {"sweep", answer_sweep},     {"merge", answer_merge},
      {"tune", answer_tune},     {"test", answer_test},   {"compare", answer_compare}, {"cores", answer_cores}};
  const Question question(message, BELAY_TRY(cases::parse_json(message.front())));
  if (question["verb"] == "cache") return Answer{.parts = {cache_directory()}};
  return kVerbs.at(question["verb"])(question, projects);
}

}  // namespace

int serve() {
  // What the operator prints must not reach the socket.
  const process::Link link(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  use_spelling(python_spelling());
  WarmProjects projects(kWarmProjects);
  while (const auto message = link.receive()) {
    Result<Answer> given = answer(*message, projects);
    if (!given) given = Answer{report::json_of(given.failure()), {""}};
    const std::string json = report::compact(given->json);
    std::vector<std::string_view> parts{json};
    parts.insert(parts.end(), given->parts.begin(), given->parts.end());
    for (const report::TensorReport& output : given->outputs) {
      if (output.buffer != nullptr) parts.push_back(as_text(output.bytes()));
    }
    link.send(parts);
  }
  return EXIT_SUCCESS;
}

}  // namespace belay::app
