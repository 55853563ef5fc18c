// The argument of an InferDataType function.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ge::DataType GetInputDataType(size_t index) const { return dtype_of(GetInputDesc(index)); }
  ge::DataType GetOptionalInputDataType(size_t ir_index) const { return dtype_of(GetOptionalInputDesc(ir_index)); }
  ge::DataType GetRequiredInputDataType(size_t ir_index) const { return dtype_of(GetRequiredInputDesc(ir_index)); }
  ge::DataType GetDynamicInputDataType(size_t ir_index, size_t relative_index) const {
    return dtype_of(GetDynamicInputDesc(ir_index, relative_index));
  }
  ge::DataType GetOutputDataType(size_t index) const { return dtype_of(GetOutputDesc(index)); }

  ge::graphStatus SetOutputDataType(size_t index, ge::DataType datatype) {
    if (index >= node_->info.output_descs.size()) return ge::GRAPH_FAILED;
    node_->info.output_descs[index].SetDataType(datatype);
    return ge::GRAPH_SUCCESS;
  }

 private:
  static ge::DataType dtype_of(const CompileTimeTensorDesc* desc) {
    return desc == nullptr ? ge::DT_UNDEFINED : desc->GetDataType();
  }
};

}  // namespace gert
