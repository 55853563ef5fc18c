// Cases whose "fuzz" fields a Python function fills in.
#pragma once

#include "cases/case_file.h"

namespace belay::cases {

// Calls the function of `filed.fuzz`, with Python's random numbers seeded, and reads the case with what it gives.
Result<FiledCase> draw_fuzzed_case(const FiledCase& filed, const Request& base);

}  // namespace belay::cases
