// The graph library's builders of contexts, with which operators' tests call their host functions. What is given by
// pointer stays the caller's, and must outlive the context.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/infer_shape_range_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "exe_graph/runtime/tiling_parse_context.h"
#include "graph/ascend_string.h"

#pragma GCC visibility push(default)
namespace belay::host {

enum class OutputKind : uint8_t { kGiven, kShapes, kRanges };

// What a builder has been told so far.
class NodeDraft {
 public:
  // Of these two, the first call counts.
  void count(const std::vector<uint32_t>& input_instances, const std::vector<uint32_t>& output_instances);
  void count(size_t inputs, size_t outputs) {
    count(std::vector<uint32_t>(inputs, 1), std::vector<uint32_t>(outputs, 1));
  }
  void describe(bool is_input, size_t index, const gert::CompileTimeTensorDesc& desc);
  // A second call changes the descriptions. It leaves the tensors that the first one gave.
  void add_tensors(bool is_input, const std::vector<gert::Tensor*>& tensors);
  void add_ranges(const std::vector<gert::Range<gert::Tensor>*>& ranges);
  std::shared_ptr<gert::KernelContext> build(OutputKind kind) const;

  Node node;
  std::vector<void*> inputs;
  std::vector<void*> outputs;

 private:
  bool is_counted_ = false;
};

}  // namespace belay::host
#pragma GCC visibility pop

namespace gert {

template <typename Context>
class ContextHolder {
 public:
  ContextHolder() = default;
  explicit ContextHolder(std::shared_ptr<KernelContext> context) : context_(std::move(context)) {}

  Context* GetContext() const { return static_cast<Context*>(context_.get()); }

 private:
  std::shared_ptr<KernelContext> context_;
};

template <typename T>
class OpContextBuilderBase {  // NOLINT(bugprone-crtp-*): tests derive from it
 public:
  T& OpType(const ge::AscendString& op_type) { return with(draft_.node.info.type, op_type.GetString()); }
  T& OpName(const ge::AscendString& op_name) { return with(draft_.node.info.name, op_name.GetString()); }
  T& IONum(size_t input_ir_num, size_t output_ir_num) {
    draft_.count(input_ir_num, output_ir_num);
    return self();
  }
  T& IOInstanceNum(const std::vector<uint32_t>& input_instance_num, const std::vector<uint32_t>& output_instance_num) {
    draft_.count(input_instance_num, output_instance_num);
    return self();
  }

  T& AppendAttr(bool attr) { return append(attr); }
  T& AppendAttr(int64_t attr) { return append(attr); }
  T& AppendAttr(float attr) { return append(attr); }
  T& AppendAttr(const ge::AscendString& attr) { return append(attr.GetString()); }
  T& AppendAttr(const std::vector<bool>& attr) { return append(attr); }
  T& AppendAttr(const std::vector<int64_t>& attr) { return append(attr); }
  T& AppendAttr(const std::vector<float>& attr) { return append(attr); }
  T& AppendAttr(const std::vector<ge::AscendString>& attr) { return append(attr); }
  T& AppendAttr(const std::vector<std::vector<int64_t>>& attr) { return append(attr); }

  virtual ~OpContextBuilderBase() = default;

 protected:
  T& self() { return static_cast<T&>(*this); }

  template <typename Setting, typename Value>
  T& with(Setting& setting, const Value& value) {
    setting = value;
    return self();
  }
  template <typename Pointee>
  T& point(Pointee*& setting, const void* given) {
    return with(setting, static_cast<Pointee*>(const_cast<void*>(given)));
  }
  T& describe(bool is_input, size_t index, ge::DataType dtype, const StorageFormat& format) {
    draft_.describe(is_input, index, {dtype, format});
    return self();
  }

  belay::host::NodeDraft draft_;

 private:
  template <typename Value>
  T& append(const Value& value) {
    draft_.node.info.attrs.append(belay::host::attribute_of(value));
    return self();
  }
};

// A builder that is given its tensors' descriptions, and not the tensors.
template <typename T>
class DescribingContextBuilder : public OpContextBuilderBase<T> {  // NOLINT(bugprone-crtp-*)
 public:
  T& InputTensorDesc(size_t index, ge::DataType dtype, ge::Format origin_format, ge::Format storage_format,
                     const ExpandDimsType& expand_dims_type = {}) {
    return this->describe(true, index, dtype, {origin_format, storage_format, expand_dims_type});
  }
  T& OutputTensorDesc(size_t index, ge::DataType dtype, ge::Format origin_format, ge::Format storage_format,
                      const ExpandDimsType& expand_dims_type = {}) {
    return this->describe(false, index, dtype, {origin_format, storage_format, expand_dims_type});
  }
};

class OpKernelContextBuilder : public DescribingContextBuilder<OpKernelContextBuilder> {
 public:
  OpKernelContextBuilder& Inputs(const std::vector<void*>& inputs) { return with(draft_.inputs, inputs); }
  OpKernelContextBuilder& Outputs(const std::vector<void*>& outputs) { return with(draft_.outputs, outputs); }
  ContextHolder<KernelContext> Build() {
    return ContextHolder<KernelContext>(draft_.build(belay::host::OutputKind::kGiven));
  }
};

class OpTilingParseContextBuilder : public DescribingContextBuilder<OpTilingParseContextBuilder> {
 public:
  OpTilingParseContextBuilder& CompiledJson(const ge::char_t* compiled_json) {
    return with(draft_.node.compiled_json, compiled_json);
  }
  OpTilingParseContextBuilder& CompiledInfo(const void* compile_info) {
    return point(draft_.node.compile_info, compile_info);
  }
  OpTilingParseContextBuilder& PlatformInfo(const void* platform_info) {
    return point(draft_.node.platform, platform_info);
  }
  ContextHolder<TilingParseContext> Build() {
    return ContextHolder<TilingParseContext>(draft_.build(belay::host::OutputKind::kGiven));
  }
};

class OpTilingContextBuilder : public OpContextBuilderBase<OpTilingContextBuilder> {
 public:
  OpTilingContextBuilder& InputTensors(const std::vector<Tensor*>& inputs) {
    draft_.add_tensors(true, inputs);
    return *this;
  }
  OpTilingContextBuilder& OutputTensors(const std::vector<Tensor*>& outputs) {
    draft_.add_tensors(false, outputs);
    return *this;
  }
  OpTilingContextBuilder& CompileInfo(const void* compile_info) {
    return point(draft_.node.compile_info, compile_info);
  }
  OpTilingContextBuilder& PlatformInfo(const void* platform_info) { return point(draft_.node.platform, platform_info); }
  OpTilingContextBuilder& Workspace(const ContinuousVector* workspace) {
    return point(draft_.node.workspace_sizes, workspace);
  }
  OpTilingContextBuilder& Deterministic(int32_t deterministic) {
    return with(draft_.node.deterministic, deterministic);
  }
  OpTilingContextBuilder& DeterministicLevel(int32_t deterministic_level) {
    return with(draft_.node.deterministic_level, deterministic_level);
  }
  OpTilingContextBuilder& SimtBlockDim(const Dim3* block_dim) { return with(draft_.node.simt_block, *block_dim); }
  OpTilingContextBuilder& SimtGridDim(const Dim3* grid_dim) { return with(draft_.node.simt_grid, *grid_dim); }
  OpTilingContextBuilder& TilingData(const gert::TilingData* tiling_data, void (*deleter)(void*) = nullptr) {
    if (deleter != nullptr) draft_.node.owned.emplace_back(const_cast<gert::TilingData*>(tiling_data), deleter);
    return point(draft_.node.tiling_data, tiling_data);
  }
  OpTilingContextBuilder& TilingDataSize(size_t tiling_data_size) {
    return TilingData(reinterpret_cast<gert::TilingData*>(gert::TilingData::CreateCap(tiling_data_size).release()),
                      [](void* bytes) { delete[] static_cast<uint8_t*>(bytes); });
  }
  ContextHolder<TilingContext> Build() {
    return ContextHolder<TilingContext>(draft_.build(belay::host::OutputKind::kGiven));
  }
};

class OpInferShapeContextBuilder : public DescribingContextBuilder<OpInferShapeContextBuilder> {
 public:
  OpInferShapeContextBuilder& InputTensors(const std::vector<Tensor*>& inputs) {
    draft_.add_tensors(true, inputs);
    return *this;
  }
  ContextHolder<InferShapeContext> Build() {
    return ContextHolder<InferShapeContext>(draft_.build(belay::host::OutputKind::kShapes));
  }
};

class OpInferShapeRangeContextBuilder : public DescribingContextBuilder<OpInferShapeRangeContextBuilder> {
 public:
  OpInferShapeRangeContextBuilder& InputTensorsRange(const std::vector<Range<Tensor>*>& inputs) {
    draft_.add_ranges(inputs);
    return *this;
  }
  ContextHolder<InferShapeRangeContext> Build() {
    return ContextHolder<InferShapeRangeContext>(draft_.build(belay::host::OutputKind::kRanges));
  }
};

class OpInferDataTypeContextBuilder : public DescribingContextBuilder<OpInferDataTypeContextBuilder> {
 public:
  OpInferDataTypeContextBuilder& OutputTensorDesc(size_t index, ge::Format origin_format, ge::Format storage_format,
                                                  const ExpandDimsType& expand_dims_type = {}) {
    return describe(false, index, ge::DT_MAX, {origin_format, storage_format, expand_dims_type});
  }
  ContextHolder<InferDataTypeContext> Build() {
    return ContextHolder<InferDataTypeContext>(draft_.build(belay::host::OutputKind::kGiven));
  }
};

}  // namespace gert
