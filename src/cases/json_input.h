// Reading the JSON files that authors write.
#pragma once

#include "base/result.h"
#include "report/json.h"

namespace belay::cases {

using report::Json;

// Comments, a byte order mark, and NaN and Infinity as Python writes them are allowed. An error speaks of the file as
// "it".
Result<Json> parse_json(std::string_view text);

// Null if `object` has no such member, or is no object.
const Json& member_of(const Json& object, std::string_view key);

// Generated files have null, "" or [] for what is not given.
bool is_given(const Json& object, std::string_view key);

// A string's contents; any other value as it is written.
inline std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

// As parse_attribute takes it, or as Python's json module reads it.
std::string attribute_text(const Json& value, bool for_python = false);

}  // namespace belay::cases
