// What a tensor should hold after the run, and whether it does.
#pragma once

#include <optional>
#include <vector>

#include "runner/binding.h"
#include "runner/expression.h"
#include "runner/report.h"

namespace belay::runner {

struct Expectation {
  TensorPtr tensor;
  Array values;  // as many as the tensor has, or one for them all
};

// Reads the files and evaluates the expressions. This comes before the run, while in-place inputs hold their values.
Result<std::vector<Expectation>> prepare_expectations(Session& session, const std::vector<BoundOperator>& operators,
                                                      const TensorTable& tensors);

// An element matches if |actual - expected| <= atol + rtol * |expected|, or both are the same infinity, or both NaN.
Comparison compare(const Expectation& expectation, std::optional<double> rtol, std::optional<double> atol);

}  // namespace belay::runner
