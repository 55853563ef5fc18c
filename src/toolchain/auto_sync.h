// Whether a project lets the vendor's compiler insert synchronisation, as its CMake files say.
#pragma once

#include <string_view>

#include "arch/soc.h"
#include "toolchain/project.h"

namespace belay::toolchain {

// On unless --cce-auto-sync=off applies. A setting for the operator beats one for all, and a later one an earlier.
// Conditions are not evaluated.
bool has_auto_sync(const Project& project, std::string_view op_type, const arch::Soc& soc);

}  // namespace belay::toolchain
