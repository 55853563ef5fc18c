// Makes the compiler's complaints speak of the author's code and of what Belay lacks.
#pragma once

#include <string>
#include <string_view>

namespace belay::toolchain {

// Keeps each error with its place and source line, drops the lists of candidates from Belay's headers, and adds the
// notes on names that Belay lacks.
std::string explain_compile_errors(std::string_view output);

}  // namespace belay::toolchain
