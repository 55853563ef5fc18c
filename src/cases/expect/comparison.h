// Compares an output with its expected values, element by element.
//
// Expected values are as many as the output's, or one for them all. For a floating output they are first rounded to its
// dtype.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cases/expect/array.h"
#include "cases/expect/tolerance.h"

namespace belay::runner {

struct Comparison {
  // The wrong element that is furthest outside the tolerance. Which one that is does not depend on atol.
  struct Worst {
    uint64_t flat_index = 0;
    Shape index;
    std::string actual;
    std::string expected;
    double excess = 0;  // the atol that it would need
  };
  struct Span {
    uint64_t first;
    uint64_t last;
  };

  Tolerance tolerance;
  bool matches = true;  // some elements may differ all the same, if the tolerance allows that
  uint64_t mismatches = 0;
  double largest_error = 0;  // absolute; infinite if only one side of a pair is NaN or an infinity
  std::optional<Worst> worst;
  // A row runs along the last axis. With one axis, each element is a row.
  uint64_t wrong_rows = 0;
  std::vector<Span> first_wrong_rows;
};

uint64_t row_length(const Shape& shape);

// An element may also match `exact`, which is the same reference with less rounding.
Comparison compare(const ArrayView& actual, const Array& expected, const Tolerance& tolerance,
                   const Array* exact = nullptr);

// These see the expected values as an output of `type` would hold them.
struct Scale {
  double rms = 0;  // of the finite values; any figure past kFullScaleRms stands for all such
  bool is_all_nan = false;
};
Scale scale_of(const Array& expected, DataType type);
bool passes_zeros(const Array& expected, DataType type, const Tolerance& tolerance);

// The largest gap between two evaluations of one reference, where both are finite. Gaps within `ignored_rtol` are left
// out.
double largest_gap(const Array& one, const Array& other, double ignored_rtol);

}  // namespace belay::runner
