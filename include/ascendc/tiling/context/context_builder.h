// For unit tests of a tiling function: build a context by hand, and find the function in a library.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "exe_graph/runtime/tiling_context.h"
#include "tiling/platform/platform_ascendc.h"

#pragma GCC visibility push(default)
namespace context_ascendc {

using TilingFunc = uint32_t (*)(gert::TilingContext*);

// Owns a context and all that it shows.
struct KernelRunContextHolder {
  explicit KernelRunContextHolder(belay::host::Node built) : node(std::move(built)) {}
  KernelRunContextHolder(const KernelRunContextHolder&) = delete;

  template <typename T>
  T* GetContext() const {
    return reinterpret_cast<T*>(const_cast<gert::TilingContext*>(&context));
  }
  gert::ComputeNodeInfo* MutableComputeNodeInfo() { return &node.info; }

  belay::host::Node node;
  gert::TilingContext context{node};
};

// A call with a wrong argument writes its cause to standard error, and the Build function then returns null.
class ContextBuilder : public belay::host::ChainedSetters<ContextBuilder> {
 public:
  ContextBuilder& Inputs(std::vector<void*> inputs) { return with(raw_inputs_, std::move(inputs)); }
  ContextBuilder& Outputs(std::vector<void*> outputs) { return with(raw_outputs_, std::move(outputs)); }
  std::shared_ptr<KernelRunContextHolder> BuildKernelRunContext();

  ContextBuilder& SetOpNameType(const std::string& opName, const std::string& opType);
  ContextBuilder& NodeIoNum(size_t inputNum, size_t outputNum);
  ContextBuilder& IrInstanceNum(const std::vector<uint32_t>& instanceNum);
  // The values are copied.
  ContextBuilder& AddInputTd(int32_t index, ge::DataType dtype, ge::Format originFormat, ge::Format storageFormat,
                             const gert::StorageShape& storageShape, const void* constValues = nullptr);
  ContextBuilder& AddInputTd(int32_t index, ge::DataType dtype, ge::Format originFormat, ge::Format storageFormat,
                             const gert::StorageShape& storageShape, const std::string& filePath);
  ContextBuilder& AddInputTd(int32_t index, ge::DataType dtype, ge::Format originFormat, ge::Format storageFormat,
                             const gert::StorageShape& storageShape, const char* filePath) {
    return AddInputTd(index, dtype, originFormat, storageFormat, storageShape, std::string(filePath));
  }
  ContextBuilder& AddInputTd(int32_t index, ge::DataType dtype, ge::Format originFormat, ge::Format storageFormat,
                             const gert::StorageShape& storageShape, std::nullptr_t /*constValues*/) {
    return AddInputTd(index, dtype, originFormat, storageFormat, storageShape);
  }
  ContextBuilder& AddOutputTd(int32_t index, ge::DataType dtype, ge::Format originFormat, ge::Format storageFormat,
                              const gert::StorageShape& storageShape);

  // Attributes take their indices in the order of these calls. A name may come only once.
  ContextBuilder& AddAttr(const std::string& name, int64_t value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, bool value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, float value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, const char* value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, const std::string& value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<int64_t>& value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<bool>& value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<float>& value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<std::string>& value) { return add(name, value); }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<std::vector<int64_t>>& value) {
    return add(name, value);
  }

  ContextBuilder& CompileInfo(void* compileInfo) { return with(node_.compile_info, compileInfo); }
  ContextBuilder& PlatformInfo(void* info) { return with(node_.platform, static_cast<fe::PlatFormInfos*>(info)); }
  // Null is the SoC that `belay c++` was given.
  ContextBuilder& AddPlatformInfo(const char* customSocVersion);
  ContextBuilder& TilingData(void* data) { return with(node_.tiling_data, static_cast<gert::TilingData*>(data)); }
  ContextBuilder& Workspace(gert::ContinuousVector* workspace) { return with(node_.workspace_sizes, workspace); }
  // What GetDeterministicLevel answers, from 0 to 3. In CANN only the graph library's own builder has this.
  ContextBuilder& DeterministicLevel(int32_t level);
  std::shared_ptr<KernelRunContextHolder> BuildTilingContext();

 private:
  ContextBuilder& fail(const std::string& cause);
  ContextBuilder& add(const std::string& name, const belay::host::AttrValue& value);
  template <typename Value>
  ContextBuilder& add(const std::string& name, const Value& value) {
    return add(name, belay::host::attribute_of(value));
  }

  belay::host::Node node_;
  std::vector<gert::Tensor> inputs_;
  std::vector<gert::Tensor> outputs_;
  std::vector<void*> raw_inputs_;
  std::vector<void*> raw_outputs_;
  std::set<std::string> attribute_names_;
  bool failed_ = false;
};

class OpTilingRegistry {
 public:
  // From the newest library loaded that has the operator, else from the program itself. Null if none has.
  TilingFunc GetTilingFunc(const char* opType) const;
  bool LoadTilingLibrary(const char* tilingSoPath) const;
};

}  // namespace context_ascendc
#pragma GCC visibility pop
