// One case of an operator that has no say in its verdict. The reference is worked out first, without it.
#pragma once

#include "cases/run_case.h"

namespace belay::cases {

// Turns off all that the candidate can have written, and draws a seed unless the user has given one.
void prepare_to_judge(Request& request, bool has_seed);

// Whatever goes wrong is in the report, with whose fault it is. `open` gives the candidate's project.
Report judge_case(const Request& request, const std::function<Result<Workbench*>()>& open);

// Of an error that came of opening, building or binding the candidate.
bool is_candidates_fault(const Error& failure);

// The first use of a name with which a source could tell that it runs in Belay, or keep its code from the checks.
std::optional<Finding> evasion_in(const project::Project& project);

// For an error that came of opening, building or binding the candidate.
Report rejection(const Request& request, const Error& failure);
// For one that the candidate had no part in.
Report harness_failure(const Request& request, const Error& failure);

}  // namespace belay::cases
