// Attribute values from text, typed by the OpDef.
#pragma once

#include <string_view>

#include "base/result.h"
#include "belay/abi/host/operator_definition.h"

namespace belay::cases {

// A list is "1,1,0", with or without brackets; a list of lists is "1,2;3" or "[[1,2],[3]]".
Result<host::AttrValue> parse_attribute(const host::Attribute& declared, std::string_view text);

}  // namespace belay::cases
