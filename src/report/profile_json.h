// A profile as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "report/json.h"
#include "timing/profile.h"

namespace belay::report {

Json estimate_json(const timing::Profile& profile);

}  // namespace belay::report
