// What the writers of JSON share.
#pragma once

#include <nlohmann/json.hpp>

#include "findings/finding.h"

namespace belay::runner {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

struct AutoSync;

Json finding_json(const Finding& finding);
Json auto_sync_json(const AutoSync& mode);

// Paths and compiler messages need not be UTF-8; what is not is replaced.
std::string dump(const Json& json);

}  // namespace belay::runner
