// The JSON type of each field of an msopst case.
#pragma once

#include "cases/json_input.h"

namespace belay::cases {

// A value that the case's fuzz_impl is to give.
bool is_fuzz(const Json& value);

// The error names the first key that is unknown or whose value is of the wrong kind, such as input_desc[1].shape.
Status check_case_fields(const Json& description);

}  // namespace belay::cases
