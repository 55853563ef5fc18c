// Changes to a kernel for which the model shows a gain.
#pragma once

#include "timing/profile.h"

namespace belay::timing {

// The best first. Each comes from replaying the trace with that one change, but for the advice on idle cores.
std::vector<Advice> advice_for(const Trace& trace, const cost::Rates& rates, const Schedule& schedule);

}  // namespace belay::timing
