// What is known of a node before any shape is: its names, its attributes, and which tensors stand for which parameter.
#pragma once

#include <string>
#include <vector>

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"

namespace gert {

class AnchorInstanceInfo {
 public:
  AnchorInstanceInfo() = default;
  AnchorInstanceInfo(uint32_t instance_start, uint32_t instantiation_num)
      : start_(instance_start), count_(instantiation_num) {}

  size_t GetInstanceStart() const { return start_; }
  size_t GetInstanceNum() const { return count_; }

 private:
  uint32_t start_ = 0;
  uint32_t count_ = 0;
};

struct ComputeNodeInfo {
  const char* GetNodeName() const { return name.c_str(); }
  const char* GetNodeType() const { return type.c_str(); }
  size_t GetIrInputsNum() const { return input_instances.size(); }
  size_t GetIrOutputsNum() const { return output_instances.size(); }
  size_t GetInputsNum() const { return input_descs.size(); }
  size_t GetOutputsNum() const { return output_descs.size(); }
  const RuntimeAttrs* GetAttrs() const { return &attrs; }

  const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const {
    return ir_index < GetIrInputsNum() ? &input_instances[ir_index] : nullptr;
  }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir_index) const {
    return ir_index < GetIrOutputsNum() ? &output_instances[ir_index] : nullptr;
  }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const {
    return index < GetInputsNum() && input_descs[index].IsExist() ? &input_descs[index] : nullptr;
  }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const {
    return index < GetOutputsNum() ? &output_descs[index] : nullptr;
  }
  CompileTimeTensorDesc* MutableInputTdInfo(size_t index) const {
    return const_cast<CompileTimeTensorDesc*>(GetInputTdInfo(index));
  }
  CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const {
    return const_cast<CompileTimeTensorDesc*>(GetOutputTdInfo(index));
  }
  void SetNodeName(const char* node_name) { name = node_name; }
  void SetNodeType(const char* node_type) { type = node_type; }

  std::string name;
  std::string type;
  std::vector<AnchorInstanceInfo> input_instances;
  std::vector<AnchorInstanceInfo> output_instances;
  std::vector<CompileTimeTensorDesc> input_descs;
  std::vector<CompileTimeTensorDesc> output_descs;
  RuntimeAttrs attrs;
};

}  // namespace gert
