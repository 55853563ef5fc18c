// The older graph interface. Operators keep helpers for it that nothing calls, so these are declared, and a call of
// one fails to link by its name.
#pragma once

#include "graph/ascend_string.h"
#include "graph/types.h"

namespace ge {

using Status = uint32_t;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;

class Tensor {
 public:
  const uint8_t* GetData() const;
  size_t GetSize() const;
};

class Operator {
 public:
  graphStatus GetName(AscendString& name) const;
  graphStatus GetOpType(AscendString& type) const;
};

}  // namespace ge
