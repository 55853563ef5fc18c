// What each element-wise call computes.
#pragma once

#include <string_view>

#include "library/kernel/routine.h"

namespace belay::library {

template <typename Number>
using Loop = void (*)(Numbers<Number> results, Numbers<Number> sources);

struct Formula {
  std::string_view name;
  Loop<double> real = nullptr;
  Loop<Whole> whole = nullptr;  // for integer types, where a double would not do
  bool works_in_place = false;  // by its page
  std::string_view family;      // of its scratch, if that has another name
  // The types that its result may have beside the source's, or instead of that.
  isa::TypeSet other_results = 0;
  bool keeps_type = true;
};

const Formula& find_formula(std::string_view name);

// To a whole number, as a cast does it.
double round_by(isa::CastMode mode, double value);

}  // namespace belay::library
