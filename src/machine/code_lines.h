// From addresses in loaded code to the author's lines.
#pragma once

#include <cstdint>
#include <span>

#include "belay/abi/source_location.h"

namespace belay::machine {

// The innermost line at this address that is in none of Belay's or the system's files. Line 0 if there is none.
// The file is named as the compiler was most likely given it, which is how other findings name it.
SourceLocation authors_line_at(uint64_t address);
// That line, and those that it was inlined into.
std::span<const SourceLocation> authors_lines_at(uint64_t address);

struct CallersLine {
  SourceLocation where;
  bool is_fixed;  // false if the code is a header's function, which many lines may call
};

// The line that has led to a call which is still on the calling thread's stack.
CallersLine line_of_caller(uint64_t return_address);

}  // namespace belay::machine
