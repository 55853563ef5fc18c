// Results in the forms that CI services read.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "report/judgement.h"

namespace belay::report {

// What came of one test: a case, or one failure of a sweep.
struct Verdict {
  std::string suite;
  std::string name;
  fs::path project_root;
  std::vector<Finding> findings;
  std::string error;    // why it could not be run
  std::string command;  // that repeats it
  double seconds = 0;
  // Neither holds for a case that did not reach its end.
  bool is_compared = false;    // at least one output was
  bool is_uncompared = false;  // none was
  std::string remark;          // what a reader should know even if it passed
  Ledger ledger;
  std::string skipped;  // why it was not run, if that is no fault: it is not for this SoC, or needs what is not here
  std::string kind;     // of a suite's test, such as "kernel"
  std::optional<Judgement> judgement;
};

// Of all together. They may be of several projects, so the paths are whole.
inline Ledger ledger_of(const std::vector<Verdict>& verdicts) {
  Ledger whole;
  for (const Verdict& verdict : verdicts)
    whole.add(with_whole_paths(verdict.ledger, SourceLines(verdict.project_root)));
  return whole;
}

// PASSED, FAILED, or a word for neither.
std::string verdict_word(std::string_view word, Style style);

std::string to_junit(const std::vector<Verdict>& verdicts);

// SARIF 2.1.0. Files under the current folder are given relative to it, as code-scanning services expect.
std::string to_sarif(const std::vector<Verdict>& verdicts);

}  // namespace belay::report
