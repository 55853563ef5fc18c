// All that the library knows about a call of the high-level API: one row each, in catalog.cpp.
//
// To add an element-wise call, name it in a list of belay/abi/kernel/library_calls.h, write its row, and declare it in
// include/ascendc/adv_api. The kernel and the host's size functions both read the row.
#pragma once

#include <optional>
#include <span>

#include "arch/features.h"
#include "belay/abi/kernel/library_calls.h"
#include "isa/type_set.h"
#include "library/kernel/numbers.h"
#include "library/kernel/steps.h"
#include "library/scratch/scratch.h"

namespace belay::library {

// What an element-wise call computes.
struct Formula {
  template <typename Number>
  using Loop = void (*)(Numbers<Number> results, Numbers<Number> sources);
  enum class Third : uint8_t { kLikeFirst, kResult, kCondition };

  // The steps of its page, or one exact function that has a SIMD loop.
  Array (*sequence)(Arrays sources) = nullptr;
  bool widens = false;  // the steps take halves as floats
  // Any other exact formula. Beside a sequence, it stands for the page's more precise algorithm.
  Loop<double> real = nullptr;
  Loop<Whole> whole = nullptr;  // for integer types, where a double would not do
  bool works_in_place = false;  // by its page
  // The types that its result may have beside the source's, or instead of that.
  isa::TypeSet other_results = 0;
  bool keeps_type = true;
  Third third = Third::kLikeFirst;  // what its third source is
};

struct ApiSupport {
  arch::Feature is_documented;
  // Those of the source, and for Arange, Where and PhiloxRandom those of the result.
  arch::PerArch<isa::TypeSet> types;
  bool is_extended = false;  // other chips refuse it, rather than warn
};

struct ApiRow {
  Api api;
  ApiSupport support;
  ScratchRule scratch;
  // For timing: the length of its usual formula, or 0 for that of any call of its kind.
  uint8_t steps = 0;
  std::optional<Formula> formula;
};

std::span<const ApiRow> all_apis();
const ApiRow& row_of(Api api);

inline Scratch scratch_of(Api api, const Problem& problem) { return row_of(api).scratch.bytes(problem); }
inline Factor factor_of(Api api, const Problem& problem) { return row_of(api).scratch.factor(problem); }

}  // namespace belay::library
