// What a launch's transfers ask of HBM, behind an L2 that starts empty and drops what was used longest ago.
#pragma once

#include "timing/trace.h"

namespace belay::timing {

// Fills in every Access. The cores are taken to run in step, a transfer each in turn, so no rate matters.
void follow_through_l2(Trace& trace);

}  // namespace belay::timing
