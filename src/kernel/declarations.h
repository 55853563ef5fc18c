// What a kernel says of itself, and the one rule that gives its type.
#pragma once

#include <optional>
#include <set>

#include "belay/abi/kernel/device.h"

namespace belay::kernel {

struct Declarations {
  // What the kernel says, or else what follows from the units that it uses.
  isa::KernelType type() const {
    using enum isa::KernelType;
    if (type_for_key || default_type) return type_for_key ? *type_for_key : *default_type;
    if (uses.contains(Use::kMatmulClient)) return kMix1To2;
    if (!uses.contains(Use::kCube)) return kVectorOnly;
    return uses.contains(Use::kVector) ? kMix1To2 : kCubeOnly;
  }

  std::optional<isa::KernelType> default_type;
  std::optional<isa::KernelType> type_for_key;
  std::set<uint64_t> tiling_keys;
  std::set<Use> uses;
};

}  // namespace belay::kernel
