#include "commands/serve_command.h"

#include <fcntl.h>

#include "base/installation.h"
#include "case_options.h"
#include "cases/command_line.h"
#include "cases/run_case.h"
#include "commands/profile_command.h"
#include "engine/host_library.h"
#include "engine/selection.h"
#include "engine/warm_projects.h"
#include "exit_status.h"
#include "project/project_files.h"
#include "report/json.h"
#include "scaffold/prototype.h"

namespace belay::app {
namespace {

using runner::Json;
using Words = std::vector<std::string>;

constexpr const char* kPassed = R"({"status": "passed"})";
// Stands for the command that reproduces the case, which Python writes once it knows whether to keep the inputs.
constexpr const char* kCommand = "\x01";

// `profile` is null for any other verb.
Result<runner::Request> parse_request(std::span<const std::string_view> arguments, ProfileOptions* profile) {
  CLI::App app;
  CaseOptions options;
  options.add_description(app);
  if (profile) profile->add(app);
  options.add_expectations(app);
  options.add_replay(app);
  options.add_conduct(app, runner::Request().timeout_seconds);
  std::string save_directory;
  app.add_option("--save", save_directory);
  try {
    app.parse(Words(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& failure) {
    return Error{failure.what()};
  }
  if (profile) BELAY_TRY(options.claim_files(profile->files(), save_directory));
  runner::Request request = BELAY_TRY(options.request());
  request.save_directory = save_directory;
  if (profile) BELAY_TRY(profile->apply(request));
  if (!request.soc.empty()) BELAY_TRY(arch::find_soc(request.soc));
  return request;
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
                          {"type", runner::spelling_of(attribute.value.type)},
                          {"optional", !attribute.is_required || attribute.has_default}});
  }
  return {{"op", op.type},
          {"inputs", parameters_json(op.general.inputs)},
          {"outputs", parameters_json(op.general.outputs)},
          {"attributes", attributes}};
}

// Nothing if the host side crashes as it loads.
runner::Step<Json> describe(runner::Workbench& workbench, const runner::Request& request) {
  runner::Session session(request, workbench);
  const auto library = BELAY_TRY(runner::HostLibrary::open(session));
  if (!library) return {};
  const auto operators = BELAY_TRY(runner::select_operators(library->description(), request));
  const arch::Soc* soc = BELAY_TRY(runner::select_soc(*operators.back(), request));
  Json json{{"status", "passed"}, {"soc", soc->name}};
  for (const host::OperatorDescription* op : operators) json["operators"].push_back(operator_json(*op));
  return std::optional<Json>(std::in_place, std::move(json));
}

// Paths need not be UTF-8, so they go in the text: the root's, then the files'.
Words list_files(const project::Project& project) {
  Words words{kPassed, project.root.string()};
  for (const fs::path& file : project::files_of(project)) words.push_back(file.string());
  return words;
}

// The page outlasts the files that hold the call's arrays, so random values stand in.
std::string command_for_a_page(runner::Request request) {
  for (runner::TensorSpec& input : request.inputs) input.file.clear();
  request.expectations.clear();
  return runner::command_line_of(request, "profile");
}

Result<Words> answer(runner::WarmProjects& projects, std::span<const std::string_view> question) {
  if (question.empty()) return error("`belay serve` is for the Python package");
  const std::string_view verb = question[0];
  if (verb == "cache") return Words{kPassed, cache_directory().string()};
  ProfileOptions profile;
  const runner::Request request = BELAY_TRY(parse_request(question.subspan(1), verb == "profile" ? &profile : nullptr));
  runner::Workbench& workbench = *BELAY_TRY(projects.find(request));
  if (verb == "files") return list_files(workbench.project);
  if (verb == "describe") {
    if (const auto json = BELAY_TRY(describe(workbench, request))) return Words{runner::dump(*json), ""};
  }
  const runner::Goal goal = verb == "run" || verb == "profile" ? runner::Goal::kRun : runner::Goal::kTile;
  runner::Report report = BELAY_TRY(runner::carry_out(workbench, request, goal));
  if (const auto failure = report.error()) return *failure;
  if (verb == "profile") BELAY_TRY(profile.write_files(report, command_for_a_page(request)));
  std::string json = runner::to_json(report, "");
  for (runner::TensorReport& output : report.outputs) output.saved_as.clear();  // the files are about to go
  return Words{std::move(json), runner::to_text(report, kCommand)};
}

}  // namespace

int serve() {
  // What the operator prints must not reach the socket.
  const runner::Link link(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  runner::WarmProjects projects;
  while (const auto question = link.receive()) {
    const Result<Words> words = answer(projects, split(*question, '\0'));
    link.send(words ? fmt::to_string(fmt::join(*words, std::string_view("\0", 1)))
                    : runner::to_json(words.failure()) + '\0');
  }
  return kExitPassed;
}

}  // namespace belay::app
