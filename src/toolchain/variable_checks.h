// What the compiler is asked to do about unset variables and local arrays.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/process.h"

namespace belay::toolchain {

// Sets of flags for one purpose, as different compilers spell them.
using FlagChoices = std::vector<process::Command>;

// The first that the compiler takes, else none.
process::Command first_accepted(const process::Command& compiler, const FlagChoices& choices);

// What a variable holds until the code sets it.
enum class UnsetVariables : uint8_t {
  kLoud,  // the compiler's pattern. With GCC that is the byte 0xFE, and false for a bool in a register
  kZero,
  kFilled,  // whatever the library's user chooses at run time. The code must be built with -O0 and -g
};

FlagChoices variable_flags(UnsetVariables unset);

// They make the code call __ubsan_handle_out_of_bounds, and for pointers __ubsan_handle_type_mismatch_v1.
FlagChoices array_flags(bool follows_pointers);

// For kFilled: a unit that calls the function in `belay_on_entry` as each of the author's functions starts, with the
// function, the address to which the call returns, and the function's frame pointer and stack pointer. It calls the one
// in `belay_on_allocation` with the memory from new or malloc, its size, and the address of that call.
std::string filling_unit();
process::Command filling_link_flags();

// The flag that makes the compiler write what `variables_in_doubt` reads. Empty if, with these flags, it cannot.
process::Command listing_flags(const process::Command& flags, const std::string& file);

// From GCC's optimised code: the variables that may be read while they hold the pattern, in a way that no hook sees.
// Each has a line of the form "name file:line".
std::string variables_in_doubt(std::string_view listing);

}  // namespace belay::toolchain
