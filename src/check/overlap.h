// The rule on vector instructions whose destination overlaps a source.
#pragma once

#include "check/context.h"
#include "isa/instruction.h"

namespace belay::check {

// The breach, if the result is not to be relied on.
BreachPtr check_overlap(Context& context, const isa::Instruction& instruction);

}  // namespace belay::check
