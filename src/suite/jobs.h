// What a suite is made of: the tests that lie under its paths.
#pragma once

#include "cases/case_file.h"
#include "suite/suite.h"

namespace belay::suite {

struct Job {
  Kind kind;
  fs::path project;
  cases::FiledCase filed;       // for kCases
  std::vector<fs::path> files;  // for the other kinds: all that the operator has of that kind
};

// In the order of their operators.
Result<std::vector<Job>> jobs_of(const SuiteRequest& request);

// From 0, by their projects.
std::map<fs::path, size_t> operator_numbers(const std::vector<Job>& jobs);

// Whether `--case` chooses a test of this name.
bool is_chosen(const std::string& name, const std::vector<std::string>& names);

}  // namespace belay::suite
