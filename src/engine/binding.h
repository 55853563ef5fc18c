// Gives each parameter of an operator its tensors, and each attribute its value.
#pragma once

#include "engine/graph.h"

namespace belay::engine {

// What the caller gives, under the OpDef's names. A name that comes several times gives a dynamic parameter's tensors.
struct Operands {
  // An output whose type is left open, of which the caller expects a tensor.
  struct Wanted {
    std::string name;
    std::optional<Shape> shape;  // for an operator that has no InferShape
  };

  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;  // those that are not here get their types from the operator
  std::vector<Wanted> wanted;
  bool has_all_outputs = false;                 // so one that may be absent, and is not here, is absent
  std::map<std::string, std::string> in_place;  // by output, the input of another name whose memory it has
  std::map<std::string, ge::Format> formats;
  std::map<std::string, host::AttrValue> attributes;
};

// False if a finding stops the case.
Result<bool> add_operator(Session& session, Graph& graph, const host::OperatorDescription& op, const arch::Soc& soc,
                          const Operands& operands);

// Such as "a list of floats".
std::string_view name_of(host::AttrType type);

}  // namespace belay::engine
