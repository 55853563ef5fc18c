// The tilers' view of a row of the SoC table.
#pragma once

#include "arch/soc.h"
#include "belay/tiling/chip.h"

namespace belay::tiling {

Chip chip_of(const arch::Soc& soc);

}  // namespace belay::tiling
