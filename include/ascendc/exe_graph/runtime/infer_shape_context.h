// The argument of an InferShape function.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const Shape* GetInputShape(size_t index) const { return GetInputPointer<Shape>(index); }
  const Shape* GetOptionalInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
  const Shape* GetRequiredInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
  const Shape* GetDynamicInputShape(size_t ir_index, size_t relative_index) const {
    return GetInputShape(index_of(ir_index, relative_index));
  }
  Shape* GetOutputShape(size_t index) { return GetOutputPointer<Shape>(index); }
};

}  // namespace gert
