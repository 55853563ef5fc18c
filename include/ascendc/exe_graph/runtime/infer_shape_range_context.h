// The argument of an InferShapeRange function. Such a function concerns only a graph with unknown shapes: only the
// operator's tests call it.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

template <typename T>
class Range {
 public:
  Range() = default;
  Range(T* min, T* max) : min_(min), max_(max) {}
  explicit Range(T* same_ele) : Range(same_ele, same_ele) {}

  const T* GetMin() const { return min_; }
  const T* GetMax() const { return max_; }
  T* GetMin() { return min_; }
  T* GetMax() { return max_; }
  void SetMin(T* min) { min_ = min; }
  void SetMax(T* max) { max_ = max; }
  bool operator==(const Range& other) const {
    return (min_ == other.min_ && max_ == other.max_) || (*min_ == *other.min_ && *max_ == *other.max_);
  }

 private:
  T* min_ = nullptr;
  T* max_ = nullptr;
};

using TensorRange = Range<Tensor>;

class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const Range<Shape>* GetInputShapeRange(size_t index) const { return GetInputPointer<Range<Shape>>(index); }
  const Range<Shape>* GetOptionalInputShapeRange(size_t ir_index) const {
    return GetDynamicInputShapeRange(ir_index, 0);
  }
  const Range<Shape>* GetRequiredInputShapeRange(size_t ir_index) const {
    return GetDynamicInputShapeRange(ir_index, 0);
  }
  const Range<Shape>* GetDynamicInputShapeRange(size_t ir_index, size_t relative_index) const {
    return GetInputShapeRange(index_of(ir_index, relative_index));
  }
  const TensorRange* GetInputTensorRange(size_t index) const { return GetInputPointer<TensorRange>(index); }
  const TensorRange* GetOptionalInputTensorRange(size_t ir_index) const {
    return GetDynamicInputTensorRange(ir_index, 0);
  }
  const TensorRange* GetRequiredInputTensorRange(size_t ir_index) const {
    return GetDynamicInputTensorRange(ir_index, 0);
  }
  const TensorRange* GetDynamicInputTensorRange(size_t ir_index, size_t relative_index) const {
    return GetInputTensorRange(index_of(ir_index, relative_index));
  }
  Range<Shape>* GetOutputShapeRange(size_t index) { return GetOutputPointer<Range<Shape>>(index); }
};

}  // namespace gert
