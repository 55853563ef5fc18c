// The SoC that stands in for the one in the machine.
#pragma once

#include "arch/soc.h"

namespace belay::host {

// The named SoC, or the default for null.
Result<const arch::Soc*> soc_or_default(const char* name);

}  // namespace belay::host
