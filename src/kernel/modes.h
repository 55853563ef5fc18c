// The modes that outlast a kernel: it finds them as the last one left them, and leaves them to the next.
#pragma once

#include "kernel/core.h"

namespace belay::kernel {

// For a vector call that takes the mask's mode from its register, and perhaps the mask too.
void check_mask_is_known(Core& core, const Call& call, bool reads_mask);

// The bits of the control register that only integers heed. In saturation.cpp.
void reset_integer_saturation(Core& core);

void check_modes_restored(Core& core);
void check_mutexes_unlocked(Core& core);

}  // namespace belay::kernel
