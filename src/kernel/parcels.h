// Moves between a cube core and its vector cores: from L0C or L1 into UB, and from UB into L1.
//
// The sender makes the move into its own, otherwise unused, copy of that memory, and posts the bytes. They land when
// the receiver next hears from another core. A kernel without races cannot tell that from the chip's way.
#pragma once

#include "kernel/core.h"

namespace belay::kernel {

// For any move. A cube core sends to the vector core that CubeState::partner names.
void issue_move(Core& core, isa::Instruction& move);

// The core has the turn, and is about to receive a signal.
void take_in_parcels(Core& core);

}  // namespace belay::kernel
