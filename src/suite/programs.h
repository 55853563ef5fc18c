// The tests that a library's operator ships as C++ programs.
#pragma once

#include "suite/jobs.h"

namespace belay::suite {

// Each of the job's files gets at least one verdict, unless the request chooses tests by name.
std::vector<Verdict> run_programs(const Job& job, const SuiteRequest& request);

}  // namespace belay::suite
