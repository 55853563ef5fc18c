// Two estimates of one case side by side, such as before and after an edit.
#pragma once

#include <string>

#include "base/result.h"
#include "report/json.h"

namespace belay::report {

// Each is a profile's report as JSON, so it may be one that was stored.
Result<Json> compare_profiles(const Json& before, const Json& after);

std::string comparison_text(const Json& comparison);

}  // namespace belay::report
