// Compares a case's outputs, and turns what is wrong with them into findings.
#pragma once

#include "cases/expect/comparison.h"
#include "cases/expect/expectation.h"
#include "report/report.h"

namespace belay::cases {

// Of the tensor's wrong elements, the one whose store a launch should trace.
std::optional<uint64_t> worst_element(const Tensor& tensor, const std::vector<Expectation>& expectations,
                                      const TensorTable& inputs, const Request& request);

// It refers to its arguments.
engine::Referee referee_of(const std::vector<Expectation>& expectations, const TensorTable& inputs,
                           const Request& request);

// `inputs` are the tensors that the references take.
report::TensorReport judge(Session& session, const Tensor& tensor, const std::vector<Expectation>& expectations,
                           const TensorTable& inputs, const Request& request);

}  // namespace belay::cases
