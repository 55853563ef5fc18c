// Reading the JSON files that authors write.
#pragma once

#include "base/result.h"
#include "runner/json.h"

namespace belay::runner {

// Comments and a byte order mark are allowed. An error speaks of the file as "it".
Result<Json> parse_json(std::string_view text);

// A string's contents; any other value as it is written.
inline std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

// Without the library's own number for it.
std::string reason_of(const Json::exception& failure);

}  // namespace belay::runner
