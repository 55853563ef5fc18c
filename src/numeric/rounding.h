// How each mode of Cast rounds.
#pragma once

#include "belay/abi/float16.h"
#include "belay/abi/opcode.h"

namespace belay::numeric {

constexpr fp::Rounding rounding_of(isa::CastMode mode) {
  switch (mode) {
    case isa::CastMode::kFloor: return fp::Rounding::kDown;
    case isa::CastMode::kCeil: return fp::Rounding::kUp;
    case isa::CastMode::kRound: return fp::Rounding::kNearestAway;
    case isa::CastMode::kTrunc: return fp::Rounding::kTowardZero;
    case isa::CastMode::kOdd: return fp::Rounding::kOdd;
    default: return fp::Rounding::kNearestEven;
  }
}

}  // namespace belay::numeric
