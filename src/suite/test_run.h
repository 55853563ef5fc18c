// Runs a test program, and turns what it tells into verdicts.
#pragma once

#include "cases/request.h"
#include "report/report.h"

namespace belay::suite {

struct TestRun {
  fs::path program;
  std::string folder;  // where it expects to lie and to run, below the library's build folder
  bool is_gtest = true;
  bool has_kernels = false;  // each test then gets a process of its own, so that its findings are its own
  std::optional<size_t> most_tests;
  std::vector<std::string> names;  // as in SuiteRequest
};

// It runs in a scratch copy of the library, so that it finds its data and writes nothing into the checkout.
Result<std::vector<report::Verdict>> run_tests(const TestRun& run, const project::Project& project,
                                               const cases::Request& base);

}  // namespace belay::suite
