// The files that a command on an operator project writes, and what it prints.
#include "case_options.h"
#include "cases/suite.h"
#include "exit_status.h"
#include "project/project_files.h"
#include "terminal.h"

namespace belay::app {

Status deliver(const std::string& file, const std::string& text) {
  if (file == "-") {
    fmt::print("{}", text);
    return {};
  }
  if (const fs::path folder = fs::path(file).parent_path(); !folder.empty()) BELAY_TRY(make_directory(folder));
  return write_file(file, {text});
}

Status CaseOptions::check_files(std::vector<runner::Destination> destinations, const fs::path& save_directory,
                                const std::vector<fs::path>& case_paths) const {
  destinations.push_back({junit_file_, "--junit"});
  destinations.push_back({sarif_file_, "--sarif"});
  std::erase_if(destinations, std::not_fn(&runner::Destination::names_file));
  bool any_exists = false;
  for (const auto& [path, option, is_binary] : destinations) {
    std::error_code ignored;
    const fs::path file = runner::resolved(path);
    const fs::path saved = save_directory.empty() ? fs::path() : runner::resolved(save_directory);
    if (file == saved || (file.parent_path() == saved && file.extension() == ".npy"))
      return error("{} and --save could both write {}", option, path.string());
    if (!fs::is_regular_file(file, ignored)) continue;
    any_exists = true;
    if (fs::equivalent(file, "/dev/stdout", ignored) || fs::equivalent(file, "/dev/stderr", ignored))
      return error("{} would replace {}, which takes what this command prints", option, path.string());
  }
  return runner::check_destinations(destinations, any_exists ? files_read(case_paths) : std::vector<fs::path>());
}

// From the options as they were typed, since a report is written even if they make no sense.
std::vector<fs::path> CaseOptions::files_read(const std::vector<fs::path>& case_paths) const {
  std::vector<fs::path> files = runner::files_read_by(case_paths);
  files.emplace_back(tiling_file_);
  for (const auto* texts : {&inputs, &expectations_}) {
    for (const std::string& text : *texts) std::ranges::copy(runner::files_named_in(text), std::back_inserter(files));
  }
  const auto flags = compiler_flags();
  const auto project = project_.empty() || !flags ? Error() : project::open_project(project_, *flags);
  if (project) std::ranges::copy(project::files_of(*project), std::back_inserter(files));
  return files;
}

Status CaseOptions::claim_files(std::vector<runner::Destination> others, const fs::path& save_directory,
                                const std::vector<fs::path>& case_paths) const {
  BELAY_TRY(check_files(std::move(others), save_directory, case_paths));
  // If this run is killed or finds the disk full, a CI service must not take the last run's file for its result.
  for (const std::string& file : {junit_file_, sarif_file_}) {
    std::error_code ignored;
    if (file != "-" && fs::is_regular_file(fs::symlink_status(file, ignored))) fs::remove(file, ignored);
  }
  return {};
}

Status CaseOptions::write_files(const std::vector<runner::Verdict>& verdicts) const {
  if (!junit_file_.empty()) BELAY_TRY(deliver(junit_file_, runner::to_junit(verdicts)));
  if (!sarif_file_.empty()) BELAY_TRY(deliver(sarif_file_, runner::to_sarif(verdicts)));
  return {};
}

int CaseOptions::report(const std::vector<runner::Verdict>& verdicts, const std::string& text_or_json,
                        int status) const {
  std::FILE* stream = prints_a_file() ? stderr : stdout;
  json_ ? fmt::print(stream, "{}", text_or_json) : print_report(stream, text_or_json);
  const Status written = write_files(verdicts);
  return written ? status : app::refuse(written.failure(), false);
}

int CaseOptions::refuse(const Error& failure) const {
  // Or a CI service would read the last run's file, and take this one for a pass.
  if (!json_ || !prints_a_file()) {
    const Status written = write_files({{.suite = project_, .name = "set-up", .error = failure.message}});
    if (!written) app::refuse(written.failure(), false);
  }
  return app::refuse(failure, json_);
}

}  // namespace belay::app
