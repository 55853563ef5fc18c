#include "library/scratch/select_scratch.h"

#include <algorithm>

#include "arch/soc.h"
#include "base/arithmetic.h"

namespace belay::tiling {

SelectScratch select_scratch(const SelectProblem& problem) {
  constexpr uint64_t kHalfBytes = 2;
  constexpr uint64_t kFewestHalves = 256;
  const uint64_t halves = std::max(round_up(problem.elements, arch::kBlockBytes), kFewestHalves);
  const bool copies_mask = problem.mask_rows_are_longer && !problem.may_overwrite_mask;
  const uint64_t cut_mask_bytes =
      copies_mask ? round_up(problem.elements * problem.mask_element_bytes, arch::kBlockBytes) : 0;
  const uint64_t fixed_bytes = SelectScratch::kBitsBytes + cut_mask_bytes;
  return {cut_mask_bytes, fixed_bytes + std::min(halves, SelectScratch::kPassElements) * kHalfBytes,
          fixed_bytes + halves * kHalfBytes};
}

}  // namespace belay::tiling
