// Cases whose "fuzz" fields a Python function fills in.
#pragma once

#include "cases/case_file.h"
#include "cases/expect/interpreter.h"

namespace belay::runner {

// Calls the function of `filed.fuzz`, with Python's random numbers seeded, and reads the case with what it gives.
Result<FiledCase> draw_fuzzed_case(const FiledCase& filed, Interpreter& python, uint64_t seed);

}  // namespace belay::runner
