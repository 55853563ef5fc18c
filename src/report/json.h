// What the writers of JSON share.
#pragma once

#include <nlohmann/json.hpp>

#include "findings/ledger.h"

namespace belay::report {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

Json json_of(const Finding& finding);
Json json_of(const Error& failure);
// Adds the keys turned_off, suppressed and unused_suppressions, unless they would be empty.
void add_ledger(Json& json, const Ledger& ledger);

// Paths and compiler messages need not be UTF-8; what is not is replaced.
std::string dump(const Json& json);
std::string compact(const Json& json);

}  // namespace belay::report
