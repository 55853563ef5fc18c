// `belay c++` and `belay aclnn`: the commands that build for programs.
#include "acl/exec_link.h"
#include "base/text.h"
#include "commands/commands.h"
#include "findings/finding_log.h"
#include "findings/ignore_comments.h"
#include "findings/policy_variables.h"
#include "findings/suppression_match.h"
#include "scaffold/aclnn_package.h"
#include "toolchain/program/program_build.h"

namespace belay::app {

namespace {

Status check_outputs(const toolchain::CompilerArguments& arguments) {
  std::vector<cases::Destination> destinations{{arguments.output, "-o", true}};
  const process::Command& flags = arguments.dependency_flags;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i].starts_with("-MF"))
      destinations.push_back({flags[i] == "-MF" && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(3), "-MF"});
  }
  return cases::check_destinations(destinations,
                                   mapped(arguments.inputs, [](const auto& input) { return fs::path(input.path); }));
}

// The user's policy applies as it does when the program runs. False if an error is left.
Result<bool> show_findings(const Policy& policy, const std::vector<std::string>& files,
                           const std::vector<Finding>& refusals) {
  SourceLines sources(real_path("."));
  FindingLog log(policy, sources);
  std::vector<Finding> findings;
  for (const std::string& file : policy.heeds_author ? files : std::vector<std::string>())
    std::ranges::move(misspelt_comments(file, sources), std::back_inserter(findings));
  findings.insert(findings.end(), refusals.begin(), refusals.end());
  BELAY_TRY(log.policy.read_files(sources.root()));
  BELAY_TRY(log.policy.read_files(real_path(files[0]).parent_path()));
  for (const Finding& finding : findings) {
    if (!finding.file.empty()) BELAY_TRY(log.policy.read_files(real_path(finding.file).parent_path()));
    log.add(finding);
  }
  // The other entries are for the program's run.
  for (UnusedEntry& entry : entries_within({{real_path(files[0])}, mapped(files, real_path)}, log.policy, sources)) {
    if (entry.rule == rule::kDeviceCompiler) log.ledger.add(std::move(entry));
  }

  for (Finding finding : log.findings) {
    fmt::print(stderr, "{}\n", trim(to_text(finding, sources)));
    make_paths_whole(finding, sources);
    acl::send_to_exec({acl::ExecEvent::Kind::kFinding, std::move(finding)}, true);
  }
  fmt::print(stderr, "{}", to_text(log.ledger, {}, "belay: "));
  if (!policy.file_to_write.empty() && !log.findings.empty())
    fmt::print(stderr, "{}", BELAY_TRY(write_drafts(log.ledger, policy.file_to_write)));
  const auto is_refused = [](const Finding& finding) {
    return finding.rule == rule::kDeviceCompiler && finding.severity == Severity::kError;
  };
  if (std::ranges::any_of(log.findings, is_refused))
    fmt::print(stderr, "belay: to build it for Belay all the same, set BELAY_WARN={}\n",
               name_of(rule::kDeviceCompiler));
  return !has_error(log.findings);
}

}  // namespace

Result<int> compile(const process::Command& arguments) {
  acl::join_exec();
  PolicyOptions options;
  const process::Command for_compiler = BELAY_TRY(options.take_from(arguments));
  const auto parsed = BELAY_TRY(toolchain::parse_compiler_arguments(for_compiler));
  Policy policy = BELAY_TRY(policy_from_variables());
  if (!acl::is_judged()) policy = BELAY_TRY(options.over(policy));
  if (parsed.inputs.empty() && parsed.flags.empty())
    return error("usage: belay c++ [--soc NAME] COMPILER-ARGUMENTS...");
  BELAY_TRY(check_outputs(parsed));
  const auto show = [](std::string_view messages) { fmt::print(stderr, "{}\n", messages); };
  return BELAY_TRY(toolchain::build_program(parsed, {show, std::bind_front(show_findings, policy)})) ? kExitPassed
                                                                                                     : kExitBadInput;
}

Action add_aclnn(CLI::App& command) {
  const auto request = std::make_shared<scaffold::AclnnRequest>();
  command.add_option("DIR", request->projects, "Operators, or libraries of them")->required();
  command.add_option("-o,--out", request->home, "A folder to stand in for CANN's")->required();
  command.add_option("--vendor", request->vendor, "The package's name under opp/vendors")->capture_default_str();
  command.add_option("--soc", request->soc, "Default: each operator's own");
  const auto note_families = [request](const std::string& list) {
    request->built_families = mapped(split(list, ','), [](std::string_view name) { return std::string(name); });
  };
  command
      .add_option_function<std::string>("--build-for", note_families,
                                        "Compile each kernel now, for these families that it registers")
      ->type_name("FAMILY,...");
  add_third_party(command, request->third_party);
  return [request](const std::string&) -> Result<int> {
    for (const fs::path& header : BELAY_TRY(write_aclnn_package(*request))) fmt::print("{}\n", header.string());
    if (!request->built_families) fmt::print("Now: source {}\n", shell_quote((request->home / "set_env.sh").string()));
    return kExitPassed;
  };
}

}  // namespace belay::app
