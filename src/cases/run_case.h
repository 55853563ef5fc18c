// One case from end to end.
#pragma once

#include "cases/request.h"
#include "engine/engine.h"
#include "report/report.h"

namespace belay::cases {

using engine::Goal, engine::Workbench, report::Report;

// Mistakes in the request that need no operator show here, before the seconds that compiling takes.
Result<project::Project> open_project(const Request& request);

// A fault in the operator is a finding in the report, and a refusal is in the report too. Other bad input is an error.
// The request's own project is not looked at.
Result<Report> carry_out(Workbench& workbench, const Request& request, Goal goal);

// The same for a case on its own, for which a report without a verdict is an error.
Result<Report> run_case(Workbench& workbench, const Request& request, Goal goal);

report::Verdict verdict_of(const Report& report, const Request& request, const std::string& command);

}  // namespace belay::cases
