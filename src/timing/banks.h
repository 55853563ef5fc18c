// Conflicts among the banks of UB and of L1.
#pragma once

#include "arch/soc.h"
#include "isa/instruction.h"

namespace belay::timing {

// For an average repeat.
struct BankConflicts {
  double turns = 1;         // that reads, or writes, of one bank group take
  double stall_cycles = 0;  // for a read and a write of one bank
};

// None but on A2 and A3: the 950's vector unit works through registers, and the others' geometry is not documented.
BankConflicts ub_conflicts(const isa::Instruction& instruction, arch::Arch arch);

// One bit for each bank of the 950's L1 that the instruction uses; 0 on other chips.
uint8_t l1_banks(const isa::Instruction& instruction, const arch::Core& core);

}  // namespace belay::timing
