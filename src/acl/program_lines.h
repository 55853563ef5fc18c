// From addresses in a program's code to the author's line.
#pragma once

#include <array>

#include "findings/finding.h"
#include "machine/call_stack.h"

namespace belay::acl {

// Innermost first, and null after the last.
using Frames = std::array<void*, machine::kMaxFrames>;

// The calling thread's. Safe in a signal handler.
Frames current_frames();

// The innermost line of the author's, or line 0 if the program's debug information gives none.
SourceLocation authors_line_in(const Frames& frames);

// Moves the finding to that line. False if there is none.
bool move_to_authors_line(Finding& finding, const Frames& frames);

}  // namespace belay::acl
