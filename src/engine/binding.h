// Gives each parameter of an operator its tensors, and each attribute its value.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/host_library.h"
#include "engine/selection.h"
#include "engine/tensor.h"

namespace belay::runner {

// The tensors of a case by name. An operator's input is an earlier operator's output of the same name, if there is one.
using TensorTable = std::map<std::string, TensorList>;

struct BoundOperator {
  const host::OperatorDescription* op;
  const host::Signature* signature;
  const arch::Soc* soc;
  Combination combination;
  std::vector<TensorList> inputs;  // one list for each parameter
  std::vector<TensorList> outputs;
  std::vector<host::AttrValue> attributes;

  // What the host functions see. With `values`, that includes the data of materialised value-dependent inputs.
  host::Case host_case(bool values) const;
  // The inputs whose values the tiling function reads.
  TensorList value_inputs() const;
};

// Adds the operator's tensors to `tensors`.
Step<BoundOperator> bind_operator(Session& session, const HostLibrary& library, const host::OperatorDescription& op,
                                  const arch::Soc& soc, TensorTable& tensors);

}  // namespace belay::runner
