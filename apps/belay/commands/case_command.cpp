// `belay run`, `belay tile` and `belay profile`: one case.
#include "cases/json_input.h"
#include "cases/judged_case.h"
#include "commands/commands.h"
#include "report/profile_comparison.h"

namespace belay::app {
namespace {

struct CaseCommand {
  CaseCommand(CLI::App& app, cases::Goal its_goal, bool profiles) : goal(its_goal) {
    options.add_description(app);
    if (profiles) {
      app.add_flag("--timing-only", timing.emplace().is_timing_only,
                   "Compute only what the kernel's course depends on; no checks, no outputs");
      app.add_option("--html", pictures.html, "Write a report with pictures, as one page")->type_name("FILE");
      app.add_option("--trace", pictures.trace, "Write the pipes' timeline for Perfetto")->type_name("FILE.json");
      app.add_option("--against", other_version, "Compare with another version of the project, or with a stored --json")
          ->type_name("DIR|FILE.json");
      app.add_option("--save-for-fit", timing->trace_file)->group("");  // for developers
    }
    if (goal == cases::Goal::kRun) {
      options.add_expectations(app);
      app.add_option("--save", save_directory, "Write each output as DIR/NAME.npy")->type_name("DIR");
    }
    if (goal == cases::Goal::kRun && !profiles) {
      app.add_option("--html", pictures.html, "Write a page with the findings, and a map of each mismatch")
          ->type_name("FILE");
      app.add_flag("--offsets-only", is_for_offsets,
                   "Check only the offsets into the tensors, which then take little memory");
      auto* files = add_repeatable(app, "--cases", case_files, "FILE.json", "Run the cases of an msopst case file");
      add_repeatable(app, "--case", case_names, "NAME", "Only those of this name")->needs(files);
    }
    if (goal == cases::Goal::kRun) app.add_flag("-v,--verbose", is_verbose, "Show each field of the tiling too");
    options.add_replay(app);
    options.add_watch(app);
    options.add_conduct(app);
    if (goal == cases::Goal::kRun && !profiles) options.add_judge(app);
    if (!profiles)
      app.add_flag("--debug", debug,
                   "For gdb: one process, no optimisation, and a call of belay_finding at each finding");
  }

  Result<int> execute(const std::string& command_line) const {
    return options.carry_out([&] { return run(command_line); }, pictures.destinations(), save_directory,
                             {case_files.begin(), case_files.end()});
  }

  // From a stored report, or else by running the case there.
  Result<report::Json> other_profile(cases::Request request) const {
    if (lower_case(other_version).ends_with(".json")) {
      const auto stored = cases::parse_json(BELAY_TRY(read_file(other_version)));
      return stored ? stored : stored.failure().within(other_version + ": ");
    }
    request.project = other_version;
    request.save_directory.clear();
    request.output_descriptor = -1;
    cases::Workbench workbench(BELAY_TRY(cases::open_project(request)));
    return json_of(BELAY_TRY(cases::run_case(workbench, request, goal)), "");
  }

  Result<std::string> shown(const report::Report& report, const cases::Request& request,
                            const std::string& command_line) const {
    const bool compares = !other_version.empty() && !report.operators.empty() && report.operators.back().profile;
    report::Json json = compares || options.wants_json() ? json_of(report, command_line) : report::Json();
    if (compares) json["against"] = BELAY_TRY(report::compare_profiles(BELAY_TRY(other_profile(request)), json));
    if (options.wants_json()) return report::dump(json);
    return to_text(report, command_line, options.style(), is_verbose,
                   compares ? report::comparison_text(json["against"]) : "");
  }

  Result<int> run(std::string command_line) const {
    if (!case_files.empty() && (debug || !save_directory.empty() || !pictures.html.empty() || is_for_offsets))
      return error("--debug, --save, --html and --offsets-only are for one case given by --input, and not for --cases");
    if (!case_files.empty())
      return run_cases(options, {.paths = {case_files.begin(), case_files.end()}, .names = case_names}, command_line);
    cases::Request request = BELAY_TRY(options.request());
    request.save_directory = save_directory;
    request.timing = timing;
    if (is_for_offsets) request.timing = engine::Timing{.is_timing_only = true, .is_for_offsets = true};
    BELAY_TRY(pictures.ask_for(request));
    if (debug) {
      if (request.output_descriptor != STDOUT_FILENO)
        return error("--debug leaves standard output to the operator, so no JSON or XML can go there");
      request.debug = true;
      request.jobs = 1;
      request.on_finding = [](const Finding& finding) { fmt::print(stderr, "{}\n", to_string(finding)); };
    }
    command_line = options.repeating(command_line, request);
    std::optional<cases::Workbench> workbench;
    const auto open = [&]() -> Result<cases::Workbench*> {
      return &workbench.emplace(BELAY_TRY(cases::open_project(request)));
    };
    const report::Report report =
        request.is_judged ? judge_case(request, open) : BELAY_TRY(cases::run_case(*BELAY_TRY(open()), request, goal));
    const int status = options.report({cases::verdict_of(report, request, command_line)},
                                      BELAY_TRY(shown(report, request, command_line)),
                                      report.error()    ? kExitBadInput
                                      : report.passed() ? kExitPassed
                                                        : kExitFailed);
    const Status written = pictures.write(report, command_line);
    return written ? status : refuse(written.failure(), false);
  }

  cases::Goal goal;
  CaseOptions options;
  std::optional<engine::Timing> timing;
  PictureFiles pictures;
  std::string save_directory;
  std::string other_version;
  std::vector<std::string> case_files;
  std::vector<std::string> case_names;
  bool debug = false;
  bool is_verbose = false;
  bool is_for_offsets = false;
};

}  // namespace

Action add_run(CLI::App& command) { return action_of<CaseCommand>(command, cases::Goal::kRun, false); }
Action add_tile(CLI::App& command) { return action_of<CaseCommand>(command, cases::Goal::kTile, false); }
Action add_profile(CLI::App& command) { return action_of<CaseCommand>(command, cases::Goal::kRun, true); }

}  // namespace belay::app
