// Rounding of sizes.
#pragma once

#include <cstdint>

namespace belay {

constexpr uint64_t divide_up(uint64_t value, uint64_t unit) { return value / unit + (value % unit != 0 ? 1 : 0); }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return divide_up(value, unit) * unit; }
constexpr uint64_t round_down(uint64_t value, uint64_t unit) { return value / unit * unit; }

}  // namespace belay
