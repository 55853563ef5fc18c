// Which results of Mmad its undefined operands spoil.
//
// An element of A spoils its row of C, and one of B its column. Where it only meets zeros, an integer result is right.
// A floating one keeps a doubt, since the garbage may be a NaN. Elements beyond m, n and k take no part.
#pragma once

#include <array>

#include "check/origin.h"
#include "isa/instruction.h"
#include "isa/memory.h"

namespace belay::check {

using MmadTaints = std::array<Taints, 5>;  // of each input

// `values` are the memories before the instruction. They are null only if nothing in them is defined.
Taints spread_by_mmad(const isa::Instruction& instruction, const MmadTaints& inputs,
                      const isa::PerCubeMemory<uint8_t*>& values, Origins& origins);

}  // namespace belay::check
