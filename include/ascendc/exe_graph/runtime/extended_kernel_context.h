// What every context offers. An `ir_index` counts the OpDef's parameters. An `index` counts the tensors that are
// present, and in an aclnn call the absent optional inputs among them. Whatever is absent comes back as null.
#pragma once

#include "exe_graph/runtime/context_node.h"

namespace gert {

// All contexts are views of one node, and add no members, so that a pointer to one can be cast to another.
class KernelContext {
 public:
  explicit KernelContext(belay::host::Node& node)
      : plain_{node.input_count, node.values.size() - node.input_count, {node.values.data()}}, node_(&node) {}

  size_t GetInputNum() const { return plain_.input_size; }
  size_t GetOutputNum() const { return plain_.output_size; }

  template <typename T>
  const T* GetInputPointer(size_t index) const {
    return index < GetInputNum() ? static_cast<const T*>(plain_.values[index]->data.pointer) : nullptr;
  }
  template <typename T>
  T* GetOutputPointer(size_t index) const {
    return index < GetOutputNum() ? static_cast<T*>(plain_.values[GetInputNum() + index]->data.pointer) : nullptr;
  }
  // For a value that is no larger than a pointer, and lies in its place.
  template <typename T>
  T GetInputValue(size_t index) const {
    static_assert(sizeof(T) <= sizeof(void*), "use GetInputPointer");
    return index < GetInputNum() ? *reinterpret_cast<const T*>(plain_.values[index]->data.inplace) : T();
  }

 protected:
  KernelRunContext plain_;
  belay::host::Node* node_;
};

class ExtendedKernelContext : public KernelContext {
 public:
  using KernelContext::KernelContext;

  const ComputeNodeInfo* GetComputeNodeInfo() const { return &node_->info; }
  const char* GetNodeName() const { return node_->info.GetNodeName(); }
  const char* GetNodeType() const { return node_->info.GetNodeType(); }
  const RuntimeAttrs* GetAttrs() const { return node_->info.GetAttrs(); }
  const char* GetKernelName() const { return GetNodeName(); }
  const char* GetKernelType() const { return GetNodeType(); }
  size_t GetComputeNodeInputNum() const { return node_->info.GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return node_->info.GetOutputsNum(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const {
    return node_->info.GetInputInstanceInfo(ir_index);
  }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir_index) const {
    return node_->info.GetOutputInstanceInfo(ir_index);
  }

  const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return node_->info.GetInputTdInfo(index); }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node_->info.GetOutputTdInfo(index); }
  const CompileTimeTensorDesc* GetOptionalInputDesc(size_t ir_index) const { return GetDynamicInputDesc(ir_index, 0); }
  const CompileTimeTensorDesc* GetRequiredInputDesc(size_t ir_index) const { return GetDynamicInputDesc(ir_index, 0); }
  const CompileTimeTensorDesc* GetDynamicInputDesc(size_t ir_index, size_t relative_index) const {
    return GetInputDesc(index_of(ir_index, relative_index));
  }

  const Tensor* GetInputTensor(size_t index) const { return GetInputPointer<Tensor>(index); }
  const Tensor* GetOptionalInputTensor(size_t ir_index) const { return GetDynamicInputTensor(ir_index, 0); }
  const Tensor* GetRequiredInputTensor(size_t ir_index) const { return GetDynamicInputTensor(ir_index, 0); }
  const Tensor* GetDynamicInputTensor(size_t ir_index, size_t relative_index) const {
    return GetInputTensor(index_of(ir_index, relative_index));
  }

 protected:
  size_t index_of(size_t ir_index, size_t relative_index) const {
    const AnchorInstanceInfo* instances = GetIrInputInstanceInfo(ir_index);
    return instances != nullptr && relative_index < instances->GetInstanceNum()
               ? instances->GetInstanceStart() + relative_index
               : SIZE_MAX;
  }
};

}  // namespace gert
