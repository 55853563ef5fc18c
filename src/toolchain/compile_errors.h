// Makes the compiler's complaints speak of the author's code and of what Belay lacks.
#pragma once

#include <string>
#include <string_view>

namespace belay::toolchain {

// One line for each documented name or header among the errors that Belay does not support; empty if there is none.
std::string notes_on_lacking_names(std::string_view output);

// Keeps each error with its place and source line, drops the lists of candidates from Belay's headers, and adds those
// notes.
std::string explain_compile_errors(std::string_view output);

}  // namespace belay::toolchain
