// The mode in which half and bfloat16 results stop at their largest value.
#pragma once

#include "exec/execute.h"

namespace belay::machine {

// Once the vector unit has executed the instruction: infinities among its results become the largest finite values, and
// NaNs become 0.
void saturate_results(const isa::Instruction& instruction, const exec::Memories& memories);

}  // namespace belay::machine
