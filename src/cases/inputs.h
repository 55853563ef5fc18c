// A request's tensors and attributes, as the engine takes them.
#pragma once

#include "cases/request.h"
#include "engine/binding.h"

namespace belay::cases {

// For a request with declared names, which must outlive the tensors.
Result<engine::Operands> operands_of(const Request& request, const host::OperatorDescription& op);

const TensorSpec& spec_of(const Tensor& input, const Request& request);

// Reads or draws the values of an input that has its memory.
Status fill_input(const Tensor& input, const TensorSpec& spec, const Request& request);

}  // namespace belay::cases
