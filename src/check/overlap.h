// The rule on vector instructions whose destination overlaps a source.
#pragma once

#include "check/context.h"
#include "isa/instruction.h"

namespace belay::check {

void check_overlap(Context& context, const isa::Instruction& instruction);

}  // namespace belay::check
