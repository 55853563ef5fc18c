// What a tensor should hold after the run.
#pragma once

#include <functional>
#include <vector>

#include "runner/binding.h"
#include "runner/expression.h"

namespace belay::runner {

struct Expectation {
  TensorPtr tensor;
  Array values;  // as many as the tensor has, or one for them all
  // The same reference on other inputs. Empty if the values come from a file.
  std::function<Result<Array>(const TensorTable&)> evaluate;
};

// The case's tensors by name, where an input wins over a later operator's output.
TensorTable reference_tensors(const std::vector<BoundOperator>& operators, TensorTable tensors);

// Reads the files and evaluates the expressions. This comes before the run, while in-place inputs hold their values,
// and before the outputs take memory, since one may yet get its reference's shape.
Step<std::vector<Expectation>> prepare_expectations(Session& session, const std::vector<BoundOperator>& operators,
                                                    const TensorTable& tensors);

}  // namespace belay::runner
