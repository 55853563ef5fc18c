// The calls of the high-level API: the chips that CANN documents each for, and the types that it takes there.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "arch/soc.h"
#include "isa/type_set.h"

namespace belay::library {

enum Chips : uint8_t { k2201 = 1, k3002 = 2, k2002 = 4, k3510 = 8 };

struct Api {
  std::string_view name;
  uint8_t chips;
  isa::TypeSet types;
  isa::TypeSet more_on_3510 = 0;

  bool is_extended() const { return chips == k3510; }
  bool is_documented_for(arch::Arch arch) const;
  isa::TypeSet types_on(arch::Arch arch) const { return arch == arch::Arch::k3510 ? types | more_on_3510 : types; }
};

std::span<const Api> all_apis();

// Throws std::out_of_range for a name that no header of ours passes.
const Api& find_api(std::string_view name);

}  // namespace belay::library
