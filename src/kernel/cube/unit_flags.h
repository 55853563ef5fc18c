// The flags by which Mmad and Fixpipe hand L0C to each other when their unitFlag is 2 or 3.
//
// Each 512 bytes have a flag. Mmad waits until it is clear, and Fixpipe until it is set. With 3 they then change it.
#pragma once

#include "kernel/cube/unit.h"

namespace belay::kernel {

// `rows` and `columns` are those of the part of L0C that the call uses.
void fill_units(Core& core, const Call& call, uint8_t unit_flag, const Results& results, uint64_t rows,
                uint64_t columns);
void drain_units(Core& core, const Call& call, uint8_t unit_flag, const Results& results, uint64_t rows,
                 uint64_t columns);

}  // namespace belay::kernel
