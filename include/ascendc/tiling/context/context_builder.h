// For unit tests of a tiling function: build a context by hand, and find the function in a library.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "exe_graph/runtime/tiling_context.h"
#include "tiling/platform/platform_ascendc.h"

#pragma GCC visibility push(default)
namespace context_ascendc {

using TilingFunc = uint32_t (*)(gert::TilingContext*);

// Owns a context and all that it shows.
struct KernelRunContextHolder {
  KernelRunContextHolder() = default;
  KernelRunContextHolder(const KernelRunContextHolder&) = delete;

  template <typename T>
  T* GetContext() const {
    return reinterpret_cast<T*>(const_cast<gert::TilingContext*>(&context));
  }
  gert::ComputeNodeInfo* MutableComputeNodeInfo() { return &node.info; }

  belay::host::Node node;
  gert::TilingContext context{node};
  std::vector<std::shared_ptr<void>> owned;
};

// A call with a wrong argument writes its cause to standard error, and the Build function then returns null.
class ContextBuilder {
 public:
  ContextBuilder& Inputs(std::vector<void*> inputs);
  ContextBuilder& Outputs(std::vector<void*> outputs);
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
  ContextBuilder& AddAttr(const std::string& attrName, int64_t attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, bool attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, float attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::string& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const char* attrValue) {
    return AddAttr(attrName, std::string(attrValue));
  }
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<float>& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<bool>& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<int64_t>& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<std::string>& attrValue);
  ContextBuilder& AddAttr(const std::string& attrName, const std::vector<std::vector<int64_t>>& attrValue);

  ContextBuilder& CompileInfo(void* compileInfo);
  ContextBuilder& PlatformInfo(void* platformInfo);
  // Null is the SoC that `belay c++` was given.
  ContextBuilder& AddPlatformInfo(const char* customSocVersion);
  ContextBuilder& TilingData(void* tilingData);
  ContextBuilder& Workspace(gert::ContinuousVector* workspace);
  // What GetDeterministicLevel answers, from 0 to 3. In CANN only the graph library's own builder has this.
  ContextBuilder& DeterministicLevel(int32_t level);
  std::shared_ptr<KernelRunContextHolder> BuildTilingContext();

 private:
  ContextBuilder& fail(const std::string& cause);
  ContextBuilder& add(const std::string& name, const belay::host::AttrValue& value);

  belay::host::Node node_;
  std::vector<std::shared_ptr<void>> owned_;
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
