// Registration of an operator's functions outside its OpDef.
#pragma once

#include <initializer_list>

#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/infer_shape_range_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "exe_graph/runtime/tiling_parse_context.h"
#include "graph/tensor.h"

namespace gert {

enum class TilingPlacement : uint8_t { TILING_ON_HOST = 0, TILING_ON_AICPU = 1 };

class OpImplRegisterV2 : public belay::host::ChainedSetters<OpImplRegisterV2> {
 public:
  using KernelFunc = ge::graphStatus (*)(KernelContext*);
  using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
  using TilingKernelFunc = belay::host::TilingPointer;
  using InferShapeKernelFunc = belay::host::InferShapeFunction;
  using InferDataTypeKernelFunc = belay::host::InferDataTypeFunction;
  using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
  using GenSimplifiedKeyKernelFunc = ge::graphStatus (*)(TilingContext*, ge::char_t*);

  explicit OpImplRegisterV2(const char* op_type) : entry_(&belay::host::implementation_of(op_type)) {}

  // The tiling data is held only to a size that the author states.
  OpImplRegisterV2& Tiling(TilingKernelFunc tiling_func, size_t max_tiling_data_size = 0, BELAY_CALLER) {
    entry_->max_tiling_bytes = max_tiling_data_size;
    entry_->tiling = tiling_func;
    entry_->tiling_where = where;
    return *this;
  }

  template <typename T>
  OpImplRegisterV2& TilingParse(KernelFunc tiling_parse_func) {
    return parse_with<T>(tiling_parse_func);
  }

  template <typename T>
  OpImplRegisterV2& TilingParse(TilingParseFunc tiling_parse_func) {
    return parse_with<T>(tiling_parse_func);
  }

  // An attribute after the OpDef's own, with this default.
  template <typename Value>
  OpImplRegisterV2& PrivateAttr(const char* private_attr, const Value& private_attr_val) {
    entry_->private_attributes.emplace_back(private_attr, belay::host::attribute_of(private_attr_val));
    return *this;
  }

  // These concern only a graph, or the choice among compiled binaries. Tests call the first two.
  OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc func) { return with(entry_->infer_shape_range, func); }
  OpImplRegisterV2& GenSimplifiedKey(GenSimplifiedKeyKernelFunc func) { return with(entry_->gen_simplifiedkey, func); }
  OpImplRegisterV2& HostInputs(std::initializer_list<int32_t> /*inputs*/) { return *this; }

  OpImplRegisterV2& NullableOutputs(std::initializer_list<int32_t> outputs) {
    return with(entry_->nullable_outputs, outputs);
  }

  OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> outputs) {
    return with(entry_->computed_shape_outputs, outputs);
  }

  OpImplRegisterV2& InferShape(InferShapeKernelFunc func) { return with(entry_->infer_shape, func); }
  OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc func) { return with(entry_->infer_datatype, func); }

  OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) {
      const ge::DataType dtype = context->GetInputDataType(0);
      for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) context->SetOutputDataType(i, dtype);
      return dtype == ge::DT_UNDEFINED ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
    });
  }

  OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs, BELAY_CALLER) {
    return TilingInputsDataDependency(inputs, {TilingPlacement::TILING_ON_HOST}, where);
  }

  OpImplRegisterV2& TilingInputsDataDependency(
      std::initializer_list<int32_t> inputs,
      std::initializer_list<TilingPlacement> placements = {TilingPlacement::TILING_ON_HOST}, BELAY_CALLER) {
    entry_->value_inputs.insert(entry_->value_inputs.end(), inputs);
    entry_->values_where = where;
    for (const TilingPlacement placement : placements)
      entry_->values_reach_device |= placement == TilingPlacement::TILING_ON_AICPU;
    return *this;
  }

 private:
  template <typename T, typename Context>
  OpImplRegisterV2& parse_with(ge::graphStatus (*parse)(Context*)) {
    entry_->make_compile_info = []() -> std::shared_ptr<void> { return std::make_shared<T>(); };
    return with(entry_->tiling_parse, reinterpret_cast<KernelFunc>(parse));
  }

  belay::host::Implementation* entry_;
};

}  // namespace gert

#define BELAY_JOIN_EXPANDED(a, b) a##b
#define BELAY_JOIN(a, b) BELAY_JOIN_EXPANDED(a, b)
#define IMPL_OP(op_type)                                                                 \
  static const gert::OpImplRegisterV2 BELAY_JOIN(belay_impl_##op_type##_, __COUNTER__) = \
      gert::OpImplRegisterV2(#op_type)
#define IMPL_OP_OPTILING(op_type) IMPL_OP(op_type)
#define IMPL_OP_INFERSHAPE(op_type) IMPL_OP(op_type)
