// What a tensor should hold after the run.
#pragma once

#include <functional>
#include <vector>

#include "cases/expect/expression.h"

namespace belay::cases {

struct Expectation {
  TensorPtr tensor;
  Array values;  // as many as the tensor has, or one for them all
  // The same reference on other inputs. Empty if the values come from a file.
  std::function<Result<Array>(const TensorTable&)> evaluate;
  bool covers_start = false;   // the values are fewer, and the kernel need not write the rest
  bool needs_results = false;  // so it has no values until the kernel has run

  // The part of the tensor that the values are for.
  ArrayView actual() const {
    return {{tensor->type.dtype, (covers_start ? values.type : tensor->type).shape}, tensor->bytes()};
  }
};

// Reads or evaluates them. Only a raw file needs the `tensor` that they are for, which may otherwise be null.
Result<Array> expected_values(const Expected& expected, const Tensor* tensor, const Scope& scope,
                              const Request& request);

// Evaluates those that need the kernel's results.
Status complete_expectations(std::vector<Expectation>& expectations, const TensorTable& tensors,
                             const Request& request);

// The inputs are new copies, since the kernel may have changed those that it had.
Result<TensorTable> with_new_inputs(TensorTable tensors, const Request& request);

Result<TensorPtr> tensor_with(const std::string& name, const Array& values);

// The case's tensors by name, where an input wins over a later operator's output.
TensorTable reference_tensors(const engine::Graph& graph);

// Reads the files and evaluates the expressions. This comes before the run, while in-place inputs hold their values,
// and before the outputs take memory, since one may yet get its reference's shape.
engine::Step<std::vector<Expectation>> prepare_expectations(Session& session, const Request& request,
                                                            const engine::Graph& graph);

}  // namespace belay::cases
