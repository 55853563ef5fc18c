// Shorthand for the tables of dtypes.
#pragma once

#include "isa/opcodes.h"

namespace belay::isa {

constexpr TypeSet kPlain = kFloats | kIntegers;
constexpr TypeSet kMovable = kPlain | kBrain;
constexpr TypeSet kComplex = set_of(DataType::kComplex32, DataType::kComplex64);
constexpr uint64_t kAny = ~uint64_t{0};

constexpr Support everywhere(uint64_t set, uint64_t more_on_3510 = 0, uint64_t missing_on_3510 = 0) {
  return {set, set, set, more_on_3510, missing_on_3510};
}

constexpr Support only_on_3510(uint64_t set) { return everywhere(0, set); }

}  // namespace belay::isa
