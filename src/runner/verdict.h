// Results in the forms that CI services read.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "base/finding.h"

namespace belay::runner {

// What came of one test: a case, or one failure of a sweep.
struct Verdict {
  std::string suite;
  std::string name;
  fs::path project_root;
  std::vector<Finding> findings;
  std::string error;    // why it could not be run
  std::string command;  // that repeats it
  double seconds = 0;
  bool compares_outputs = false;
};

std::string to_junit(const std::vector<Verdict>& verdicts);

// SARIF 2.1.0. Files under the current folder are given relative to it, as code-scanning services expect.
std::string to_sarif(const std::vector<Verdict>& verdicts);

}  // namespace belay::runner
