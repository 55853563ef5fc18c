// The arguments of an aclnn call, as the engine takes them.
#pragma once

#include "aclnn/values.h"
#include "engine/binding.h"

namespace belay::aclnn {

// An argument, with what its handle stood for in the first phase.
struct Given {
  Argument argument;
  std::vector<Value> values;
  host::AttrValue attribute;
};

Result<Given> take(const acl::ApiCall& call, const Argument& argument);

// The arguments must outlive the tensors. With `warns`, an input with undefined bytes is reported as it is read.
Result<engine::Operands> operands_of(const acl::ApiCall& call, const host::OperatorDescription& op,
                                     const std::vector<Given>& arguments, bool warns);

// PyTorch's outputs may hold values already, as from at::zeros. The kernel finds them there, and need not write them.
Status read_outputs(const acl::Runtime& runtime, const host::OperatorDescription& op,
                    const std::vector<Given>& arguments, const engine::Graph& graph, engine::Settings& settings);

// To the program's memory, after a launch.
Status write_outputs(const acl::Runtime& runtime, const host::OperatorDescription& op,
                     const std::vector<Given>& arguments, const engine::Graph& graph);

}  // namespace belay::aclnn
