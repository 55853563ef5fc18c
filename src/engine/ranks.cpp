#include "engine/ranks.h"

namespace belay::engine {
namespace {

// All ranks run from one tiling, and a list of tensors stands for the ranks.
Status check_spreads(const BoundOperator& bound) {
  const auto refuse = [&](const host::Parameter& parameter, const char* reason) {
    return error("{} is not supported for {}, since {} {}", Option{"ranks"}, bound.op->type, parameter.name, reason);
  };
  for (const auto* parameters : {&bound.signature->inputs, &bound.signature->outputs}) {
    for (const host::Parameter& parameter : *parameters) {
      if (parameter.presence == host::Presence::kDynamic) return refuse(parameter, "is DYNAMIC");
      if (parameter.shape_is_computed) return refuse(parameter, "gets its shape from the kernel");
    }
  }
  for (size_t i = 0; i < bound.inputs.size(); ++i) {
    if (bound.shows_values_of(i) && !bound.inputs[i].empty())
      return refuse(bound.signature->inputs[i], "has values that the tiling function reads");
  }
  return {};
}

}  // namespace

Status spread_over_ranks(Graph& graph, uint32_t ranks) {
  for (const BoundOperator& bound : graph.operators) BELAY_TRY(check_spreads(bound));
  std::map<TensorPtr, TensorList> copies;
  for (const TensorPtr& tensor : tensors_of(graph.operators)) {
    TensorList& list = copies[tensor] = {tensor};
    while (list.size() < ranks) list.push_back(std::make_shared<Tensor>(*tensor));
    for (size_t rank = 0; rank < ranks; ++rank) list[rank]->index = rank;
  }
  for (auto& [name, list] : graph.tensors) {
    if (!list.empty()) list = copies.at(list[0]);
  }
  for (BoundOperator& bound : graph.operators) {
    bound.other_ranks.assign(ranks - 1, {bound.inputs, bound.outputs});
    for (size_t rank = 1; rank < ranks; ++rank) {
      for (auto* lists : {&bound.other_ranks[rank - 1].inputs, &bound.other_ranks[rank - 1].outputs}) {
        for (TensorList& list : *lists) {
          if (!list.empty()) list = {copies.at(list[0])[rank]};
        }
      }
    }
  }
  return {};
}

}  // namespace belay::engine
