// Fills the node that a context shows.
#pragma once

#include "exe_graph/runtime/context_node.h"

namespace belay::host {

constexpr size_t kMaxTensors = 65536;

// From the number of tensors that each parameter has.
std::vector<gert::AnchorInstanceInfo> instances_of(const std::vector<uint32_t>& counts);

void set_values(Node& node, const std::vector<void*>& inputs, const std::vector<void*>& outputs);

// The node takes the tensors over, and describes them.
void set_tensors(Node& node, std::vector<gert::Tensor> inputs, std::vector<gert::Tensor> outputs);

}  // namespace belay::host
