// Whether a core is inside one of the author's functions that are not inline.
#pragma once

#include "belay/abi/source_location.h"

namespace belay::machine {

// The one of `functions` that has this line, or else one that is on the calling thread's stack. Null if there is none.
const SourceFunction* function_around(const SourceFunction* functions, SourceLocation where);

}  // namespace belay::machine
