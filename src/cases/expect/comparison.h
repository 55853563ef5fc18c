// Compares an output with its expected values, element by element.
//
// Expected values are as many as the output's, or one for them all. For a floating output they are first rounded to its
// dtype.
#pragma once

#include "cases/expect/array.h"
#include "cases/expect/tolerance.h"

namespace belay::cases {

using report::Comparison;

uint64_t row_length(const Shape& shape);

// Is asked about each real number, or part of a complex one, that differs. True lets it pass.
using Pardon = std::function<bool(uint64_t part, double actual, double expected)>;

// An element may also match `exact`, which is the same reference with less rounding.
Comparison compare(const ArrayView& actual, const Array& expected, const Tolerance& tolerance,
                   const Array* exact = nullptr, const Pardon& pardon = {});

// These see the expected values as an output of `type` would hold them.
struct Scale {
  double rms = 0;  // of the finite values; any figure past `enough_rms` stands for all such
  bool is_all_nan = false;
};
Scale scale_of(const Array& expected, DataType type, double enough_rms = kFullScaleRms);
bool has_special_values(const Array& expected, DataType type);  // infinities or NaN
bool passes_zeros(const Array& expected, DataType type, const Tolerance& tolerance);

// The largest gap between two evaluations of one reference, where both are finite. Gaps within `ignored_rtol` are left
// out.
double largest_gap(const Array& one, const Array& other, double ignored_rtol);

}  // namespace belay::cases
