// gert::Stride, which only a tensor that is a view has.
#pragma once

#include "exe_graph/runtime/shape.h"

namespace gert {

class Stride : private Shape {
 public:
  Stride() = default;
  Stride(const std::initializer_list<int64_t>& args) : Shape(args) {}

  using Shape::GetDimNum;
  using Shape::SetDimNum;
  using Shape::operator[];
  int64_t GetStride(size_t idx) const { return GetDim(idx); }
  void SetStride(size_t idx, int64_t stride) { SetDim(idx, stride); }
  Stride& AppendStride(int64_t stride) {
    AppendDim(stride);
    return *this;
  }

  bool operator==(const Stride& other) const { return Shape::operator==(other); }
  bool operator!=(const Stride& other) const { return !(*this == other); }
};

}  // namespace gert
