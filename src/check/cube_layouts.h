// Where undefined elements go when the cube changes a matrix's layout. Each function gives the destination's taints.
#pragma once

#include "check/origin.h"
#include "isa/instruction.h"

namespace belay::check {

Taints spread_by_transpose(const isa::Instruction& instruction, const Taints& src);
// `image` counts the bits of all the inputs, one after the other.
Taints spread_by_unfold(const isa::Instruction& instruction, const Taints& image);
Taints spread_by_fixpipe(const isa::Instruction& instruction, const Taints& sums, const Taints& scales);

}  // namespace belay::check
