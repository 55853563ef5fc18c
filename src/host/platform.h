// The SoC that stands in for the one in the machine.
#pragma once

#include "arch/soc.h"

namespace belay::host {

// The one that BELAY_SOC names. Null if that is not set: the machine then has whatever the code was built for.
const Result<const arch::Soc*>& machine_soc();
// What code that was built for `built` runs on. That is the machine's, unless it has another architecture.
const arch::Soc* soc_to_run(const arch::Soc* built);

// Whatever the machine has.
void use_soc(const arch::Soc* soc);

// The named SoC, or the default for null.
Result<const arch::Soc*> soc_or_default(const char* name);

}  // namespace belay::host
