// Runs a kernel whose calls are those of this folder, and what such a kernel says of itself.
#pragma once

#include <optional>
#include <set>

#include "belay/abi/kernel/device.h"
#include "machine/launch.h"

namespace belay::kernel {

// An error is Belay's own failure.
Result<machine::LaunchTotals> run(const machine::Launch& launch);

// What the kernel libraries that this thread has loaded since the last call said of themselves.
struct Declarations {
  // What the kernel says, or else what follows from the units that it uses.
  isa::KernelType type() const;

  std::optional<isa::KernelType> default_type;
  std::optional<isa::KernelType> type_for_key;
  std::set<uint64_t> tiling_keys;
  std::set<Use> uses;
};

Declarations take_declarations();

}  // namespace belay::kernel
