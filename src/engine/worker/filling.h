// Fills the author's local variables as each function starts, and the memory that it gets from new or malloc.
//
// Such memory holds no particular value on a real machine. So a result that changes with the filling is a fault.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check/loud_pattern.h"

namespace belay::engine {

// All that can be filled has a position. The rest of the stack is at 0. The variables follow in the order of
// toolchain::local_variables, and then each call of new or malloc, at its offset in the library.
struct Filling {
  static constexpr uint64_t kFirstVariable = 1;

  uint32_t word = check::kLoudWord;
  uint32_t field_word = word;  // for the tiling data and the fields of its structs, which have no position
  uint32_t other_word = 0;
  uint64_t other_count = 0;  // the first positions get the other word

  uint32_t word_at(uint64_t position) const { return position < other_count ? other_word : word; }
};

// Holds until the next call. The libraries must be loaded, and built with UnsetVariables::kFilled.
void use_filling(const Filling& filling, const std::vector<std::string>& libraries);

}  // namespace belay::engine
