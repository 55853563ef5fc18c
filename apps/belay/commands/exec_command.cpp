// `belay exec`: any command, on what looks like a CANN machine.
#include "commands/commands.h"
#include "findings/finding_text.h"
#include "suite/watched_command.h"

namespace belay::app {
namespace {

// A test runner or a script may have kept a finding from the user, so each is named again.
std::string summary_of(const suite::Watched& watched, Style style) {
  const report::Verdict& verdict = watched.verdict;
  SourceLines sources(verdict.project_root);
  std::string text;
  for (const Finding& finding : verdict.findings) {
    const auto is_same = [&](const Finding& other) { return to_string(other) == to_string(finding); };
    text += std::ranges::any_of(watched.hidden, is_same) ? to_text(finding, sources, style)
                                                         : to_string(finding, style) + "\n";
  }
  text += to_text(verdict.ledger, style);
  if (!verdict.error.empty()) text += fmt::format("{}\n", verdict.error);
  const auto errors = std::ranges::count(verdict.findings, Severity::kError, &Finding::severity);
  const auto warnings = std::ssize(verdict.findings) - errors;
  if (!text.empty()) {
    text = fmt::format("\nbelay: {} error{}, {} warning{}\n{}", errors, errors == 1 ? "" : "s", warnings,
                       warnings == 1 ? "" : "s", text);
  }
  return text + report::to_text(verdict.judgement);
}

struct ExecCommand {
  explicit ExecCommand(CLI::App& app) : app_(app) {
    app.add_option("COMMAND", request.command, "After --, with its arguments")->required();
    app.positionals_at_end();
    add_repeatable(app, "--ops", operators, "DIR", "An operator or a library, to install as libcust_opapi.so");
    app.add_option("--vendor", request.package.vendor, "Their package's name under opp/vendors")->capture_default_str();
    options.add_conduct(app);
    options.add_judge(app);
    // The command's own build decides these.
    for (const char* name : {"-I", "-D", "--auto-sync", "--deterministic"}) app.remove_option(app.get_option(name));
    app.get_option("--soc")->description("Default: the one that the code is built for");
    app.get_option("--seed")->description("For PyTorch's random numbers, and BELAY_SEED");
    app.get_option("--timeout")->description("For each launch. Default: 60");
  }

  Result<int> execute(const std::string& command_line) {
    return options.carry_out([&] { return run(command_line); });
  }

  Result<int> run(const std::string& command_line) {
    request.conduct = BELAY_TRY(options.request_without_tensors());
    request.package.projects = {operators.begin(), operators.end()};
    request.package.soc = request.conduct.soc;
    request.package.third_party = request.conduct.third_party;
    request.chooses_jobs = app_.count("--jobs") != 0;
    request.chooses_timeout = app_.count("--timeout") != 0;
    request.chooses_seed = app_.count("--seed") != 0;
    suite::Watched watched = BELAY_TRY(suite::watch_command(request));
    print_report(stderr, summary_of(watched, style_for(stderr)));

    report::Verdict& verdict = watched.verdict;
    const int status = has_error(verdict.findings) ? kExitFailed
                       : verdict.error.empty()     ? watched.status
                                                   : kExitBadInput;
    verdict.command = options.repeating(command_line, request.conduct);
    options.forget_file_to_write();
    // Or a report would take the run for a pass.
    if (status != kExitPassed && suite::status_of(verdict) == "passed")
      verdict.findings.push_back(
          Finding::at({}, rule::kTestFailed, Severity::kError, fmt::format("the command ends with status {}", status)));
    return options.report({verdict}, options.wants_json() ? report::dump(json_of(watched)) : "", status);
  }

  static report::Json json_of(const suite::Watched& watched) {
    const report::Verdict& verdict = watched.verdict;
    report::Json json{
        {"format", report::kFormatVersion},
        {"status", suite::status_of(verdict)},
        {"exit_status", watched.status},
        {"findings", mapped(verdict.findings, [](const Finding& each) { return report::json_of(each); })}};
    if (!verdict.error.empty()) json["error"] = verdict.error;
    report::add_ledger(json, verdict.ledger);
    report::add_judgement(json, verdict.judgement);
    json["command"] = verdict.command;
    return json;
  }

  const CLI::App& app_;
  CaseOptions options;
  suite::WatchRequest request;
  std::vector<std::string> operators;
};

}  // namespace

Action add_exec(CLI::App& command) { return action_of<ExecCommand>(command); }

}  // namespace belay::app
