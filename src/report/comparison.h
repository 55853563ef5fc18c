// How an output compares with its expected values.
#pragma once

#include <cmath>
#include <optional>

#include "base/shape.h"
#include "timing/pictures.h"

namespace belay::report {

// An element matches if |actual - expected| <= atol + rtol * |expected|, or both are the same infinity, or both NaN.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
  double mismatch_share = 0;      // of the elements, that may differ
  double error_limit = INFINITY;  // that no element may pass, unless it is within 32 units in the last place
  std::string standard;           // empty unless the figures come from one
  bool has_default_atol = false;
  bool is_default = false;  // the user chose no part of it
};

// Such as "rtol 0.001, atol 9.8e-07".
std::string to_string(const Tolerance& tolerance);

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
  timing::Grid grid;  // if any element is wrong
  std::vector<uint32_t> wrong_by_cell;

  bool is_eased = false;  // it has allowed for inputs that are not plain
};

}  // namespace belay::report
