// The files that a command on an operator project writes, and what it prints.
#include "case_options.h"
#include "project/project_files.h"
#include "suite/suite.h"
#include "watch.h"

namespace belay::app {

// From the options as they were typed, since a report is written even if they make no sense.
std::vector<fs::path> CaseOptions::files_read(const std::vector<fs::path>& case_paths) const {
  std::vector<fs::path> files = suite::files_read_by(case_paths);
  files.emplace_back(tiling_file_);
  files.emplace_back(policy_.file_to_write);
  files.insert(files.end(), policy_.named_files.begin(), policy_.named_files.end());
  for (const auto* texts : {&inputs_, &expectations_, &values_}) {
    for (const std::string& text : *texts) std::ranges::copy(cases::files_named_in(text), std::back_inserter(files));
  }
  const auto flags = compiler_flags();
  const auto project = project_.empty() || !flags
                           ? Error()
                           : project::open_project(project_, {*flags, request_.soc, request_.third_party});
  if (project) std::ranges::copy(project::files_of(*project), std::back_inserter(files));
  return files;
}

Status CaseOptions::claim_files(std::vector<cases::Destination> others, const fs::path& save_directory,
                                const std::vector<fs::path>& case_paths) const {
  others.insert(others.end(), {{junit_file_, "--junit"}, {sarif_file_, "--sarif"}});
  const fs::path suppressions = policy_.file_to_write;
  for (const cases::Destination& other : others) {
    if (other.names_file() && !suppressions.empty() && cases::resolved(other.path) == cases::resolved(suppressions))
      return error("{} and --write-suppressions would both write {}", other.option, suppressions.string());
  }
  BELAY_TRY(check_files(std::move(others), save_directory, [&] { return files_read(case_paths); }));
  // If this run is killed or finds the disk full, a CI service must not take the last run's file for its result.
  for (const std::string& file : {junit_file_, sarif_file_}) {
    std::error_code ignored;
    if (file != "-" && fs::is_regular_file(fs::symlink_status(file, ignored))) fs::remove(file, ignored);
  }
  return {};
}

Result<int> CaseOptions::carry_out(const std::function<Result<int>()>& run,
                                   const std::vector<cases::Destination>& others, const fs::path& save_directory,
                                   const std::vector<fs::path>& case_paths) const {
  const auto once = [&]() -> Result<int> {
    BELAY_TRY(claim_files(others, save_directory, case_paths));
    return note_failure(run());
  };
  if (!watches_) return once();
  if (std::error_code ignored; !fs::exists(project_, ignored)) return once();
  const auto show_error = [&] {
    if (const Result<int> status = once(); !status) refuse(status.failure(), json_);
  };
  watch(show_error, [&] {
    std::vector<fs::path> files = files_read(case_paths);
    std::erase(files, policy_.file_to_write);
    return files;
  });
}

Status CaseOptions::write_files(const std::vector<report::Verdict>& verdicts) const {
  if (!junit_file_.empty()) BELAY_TRY(deliver(junit_file_, report::to_junit(verdicts)));
  if (!sarif_file_.empty()) BELAY_TRY(deliver(sarif_file_, report::to_sarif(verdicts)));
  return {};
}

int CaseOptions::report(const std::vector<report::Verdict>& verdicts, const std::string& text_or_json,
                        int status) const {
  print_report(report_stream(), text_or_json);
  if (const Status written = write_files(verdicts); !written) return refuse(written.failure(), false);
  if (policy_.file_to_write.empty()) return status;
  const Result<std::string> added = write_drafts(report::ledger_of(verdicts), policy_.file_to_write);
  if (!added) return refuse(added.failure(), false);
  print_report(stderr, *added);
  return status;
}

Result<int> CaseOptions::note_failure(Result<int> status) const {
  if (status || (json_ && prints_a_file())) return status;
  const Status written = write_files({{.suite = project_, .name = "set-up", .error = status.failure().message}});
  if (!written) refuse(written.failure(), false);
  return status;
}

}  // namespace belay::app
