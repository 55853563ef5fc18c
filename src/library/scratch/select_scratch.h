// How much scratch the high-level Select needs. The host's size functions and the kernel's API both use this.
#pragma once

#include <cstdint>

namespace belay::tiling {

struct SelectProblem {
  uint64_t elements = 0;
  uint64_t mask_element_bytes = 1;
  bool mask_rows_are_longer = false;
  bool may_overwrite_mask = true;
};

// The scratch holds the compare bits of one pass, then the mask cut to the source's rows, then the mask as halves.
struct SelectScratch {
  static constexpr uint64_t kPassElements = 4096;
  static constexpr uint64_t kBitsBytes = kPassElements / 8;

  uint64_t cut_mask_bytes = 0;
  uint64_t min_bytes = 0;  // halves for one pass
  uint64_t max_bytes = 0;  // halves for all elements
};

SelectScratch select_scratch(const SelectProblem& problem);

}  // namespace belay::tiling
