// ge::Shape, which the scratch-size functions take.
#pragma once

#include <vector>

#include "graph/ascend_string.h"
#include "graph/types.h"

namespace ge {

class [[gnu::visibility("default")]] Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  // 0 for an unknown rank.
  size_t GetDimNum() const { return dims_.size() == 1 && dims_[0] == UNKNOWN_DIM_NUM ? 0 : dims_.size(); }
  int64_t GetDim(size_t idx) const { return idx < dims_.size() ? dims_[idx] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }
  graphStatus SetDim(size_t idx, int64_t value);
  // 0 without dimensions or on overflow, and -1 if a dimension is unknown.
  int64_t GetShapeSize() const;

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge
