// Looks for shapes at which a comparison in the author's code comes out in a way that no shape has shown yet.
//
// Each trial says how near the two sides of each comparison have come. That distance mostly follows some dimension, so
// the secant method leads to where it is 0. This finds a threshold that neither the hardware nor the tiling points to.
#pragma once

#include "search/sweep/laboratory.h"

namespace belay::search {

// What it tries is left in the laboratory's probes and runs.
void follow_comparisons(Laboratory& laboratory, const SweepRequest& request, size_t variant);

}  // namespace belay::search
