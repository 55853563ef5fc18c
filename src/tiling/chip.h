// The tilers' view of a row of the SoC table.
#pragma once

#include <optional>

#include "arch/soc.h"
#include "belay/tiling/chip.h"

namespace belay::tiling {

Chip chip_of(const arch::Soc& soc);

// Says so if a Chip that was filled in by hand has an architecture that the table lacks.
std::optional<Reason> fault_of_architecture(const Chip& chip);
// The same, or no cores, clock or bandwidth to estimate a time with.
std::optional<Reason> check_chip(const Chip& chip);
inline bool has(const Chip& chip, const arch::Feature& feature) {
  return feature[static_cast<arch::Arch>(chip.architecture)];
}

}  // namespace belay::tiling
