// Runs the cases of msopst case files, several at a time.
#pragma once

#include <functional>

#include "cases/request.h"
#include "report/json.h"
#include "report/verdict.h"

namespace belay::cases {

using report::Verdict;

struct SuiteRequest {
  // The SoC, checks and limits. Without a project, each file's is the nearest folder above it that has op_host.
  Request base;
  std::vector<fs::path> paths;                     // case files, and folders to search
  std::vector<std::string> names;                  // if any, only these cases
  std::function<void(const Verdict&)> on_verdict;  // in the cases' order, as they end
};

// A case that cannot be run is a verdict with an error. The error here is that there is no case at all.
Result<std::vector<Verdict>> run_suite(const SuiteRequest& request);

// The case files under these paths, and the files that they name.
std::vector<fs::path> files_read_by(const std::vector<fs::path>& suite_paths);

// "passed", "failed" or "error"; of several, the worst, where a failure is worst.
std::string_view status_of(const Verdict& verdict);
std::string_view status_of(const std::vector<Verdict>& verdicts);

// One line, and then its findings.
std::string to_text(const Verdict& verdict, Style style);
std::string summary_text(const std::vector<Verdict>& verdicts, Style style);
report::Json json_of(const std::vector<Verdict>& verdicts, const std::string& command);

}  // namespace belay::cases
