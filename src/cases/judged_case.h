// One case of an operator that has no say in its verdict. The reference is worked out first, without it.
#pragma once

#include "cases/request.h"
#include "report/report.h"

namespace belay::cases {

// Turns off all that the candidate can have written, and draws a seed unless the user has given one.
void prepare_to_judge(Request& request, bool has_seed);

}  // namespace belay::cases
