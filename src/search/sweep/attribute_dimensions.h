// Attributes that a sweep varies by themselves: --attr alpha=0.1..10, or --attr axis=-1,0.
#pragma once

#include <vector>

#include "search/sweep/sweep.h"

namespace belay::search {

// Each becomes a dimension with labels, under the attribute's own name.
Status add_attribute_dimensions(SweepRequest& request, const std::vector<const host::OperatorDescription*>& operators);

}  // namespace belay::search
