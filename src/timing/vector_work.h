// How much work an instruction is for the vector unit.
#pragma once

#include "isa/instruction.h"

namespace belay::timing {

struct VectorWork {
  double repeats = 0;
  double cycles_per_repeat = 1;  // as documented for A2 and A3
  uint32_t instructions = 1;
  bool is_guessed = false;
};

VectorWork vector_work(const isa::Instruction& instruction);

}  // namespace belay::timing
