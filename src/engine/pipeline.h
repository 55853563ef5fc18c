// Takes the bound operators of a case through tiling and launch, on one stream.
#pragma once

#include <vector>

#include "cases/run_case.h"
#include "engine/binding.h"

namespace belay::runner {

// Fills in `reports`, which has one for each operator. True if every step was reached; findings say why not.
Result<bool> run_pipeline(Session& session, const HostLibrary& library, const std::vector<BoundOperator>& operators,
                          Goal goal, std::vector<OperatorReport>& reports);

}  // namespace belay::runner
