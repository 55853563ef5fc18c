// Runs the tests that operators ship, several at a time: case files, and in a library its gtests and examples too.
#pragma once

#include <functional>
#include <set>

#include "cases/request.h"
#include "report/report.h"

namespace belay::suite {

using report::Verdict;

// kOthers are those that Belay cannot run, and only lists.
enum class Kind : uint8_t { kHost, kKernel, kExamples, kOthers, kCases };
constexpr std::string_view kKindNames[] = {"host", "kernel", "examples", "others", "cases"};

struct SuiteRequest {
  // The SoC, checks and limits. Without a project, each file's is the nearest folder above it that has op_host.
  cases::Request base;
  std::vector<fs::path> paths;       // case files, and folders to search
  std::vector<std::string> names;    // if any, only these cases
  std::set<Kind> kinds;              // if any, only these
  std::optional<size_t> most_cases;  // of each file or program; of the test kit's, the smallest
  uint64_t shard_index = 0;
  uint64_t shard_count = 1;
  // In the tests' order, as they end. The numbers count operators.
  std::function<void(const Verdict&, size_t done, size_t all)> on_verdict;
};

// A test that cannot be run is a verdict with an error. The error here is that there is no test at all.
Result<std::vector<Verdict>> run_suite(const SuiteRequest& request);

// The case files under these paths, and the files that they name.
std::vector<fs::path> files_read_by(const std::vector<fs::path>& suite_paths);

// "passed", "failed", "error" or "skipped". Of several, the worst, where a failure is worst. If all of them are
// skipped, that is an error.
std::string_view status_of(const Verdict& verdict);
std::string_view status_of(const std::vector<Verdict>& verdicts);

// One line, and then its findings.
std::string to_text(const Verdict& verdict, Style style);
std::string summary_text(const std::vector<Verdict>& verdicts, Style style);
report::Json json_of(const std::vector<Verdict>& verdicts, const std::string& command);

}  // namespace belay::suite
