// Finds an operator's host functions by its type, as operators' tests and some tiling functions do.
#pragma once

#include <memory>
#include <vector>

#include "graph/ascend_string.h"
#include "register/op_impl_registry.h"

#pragma GCC visibility push(default)
namespace gert {

struct OpImplKernelRegistry {
  using KernelFunc = OpImplRegisterV2::KernelFunc;
  using TilingKernelFunc = OpImplRegisterV2::TilingKernelFunc;
  using InferShapeKernelFunc = OpImplRegisterV2::InferShapeKernelFunc;
  using InferDataTypeKernelFunc = OpImplRegisterV2::InferDataTypeKernelFunc;
  using InferShapeRangeKernelFunc = OpImplRegisterV2::InferShapeRangeKernelFunc;
  using OpImplFunctions = belay::host::Implementation;
  using OpImplFunctionsV2 = belay::host::Implementation;
};

class OppSoDesc {
 public:
  OppSoDesc(std::vector<ge::AscendString> so_paths, const ge::AscendString& package_name)
      : paths_(std::move(so_paths)), package_(package_name) {}

  std::vector<ge::AscendString> GetSoPaths() const { return paths_; }
  ge::AscendString GetPackageName() const { return package_; }

 private:
  std::vector<ge::AscendString> paths_;
  ge::AscendString package_;
};

// Each one sees the program and all libraries that are loaded.
class OpImplSpaceRegistryV2 {
 public:
  // Null if nothing is registered under that type.
  const OpImplKernelRegistry::OpImplFunctionsV2* GetOpImpl(const char* op_type) const;
  ge::graphStatus AddSoToRegistry(const OppSoDesc& so_desc);
};

class DefaultOpImplSpaceRegistryV2 {
 public:
  static DefaultOpImplSpaceRegistryV2& GetInstance();

  std::shared_ptr<OpImplSpaceRegistryV2> GetSpaceRegistry() const { return registry_; }
  ge::graphStatus SetSpaceRegistry(const std::shared_ptr<OpImplSpaceRegistryV2>& space_registry_v2) {
    registry_ = space_registry_v2;
    return ge::GRAPH_SUCCESS;
  }

 private:
  std::shared_ptr<OpImplSpaceRegistryV2> registry_ = std::make_shared<OpImplSpaceRegistryV2>();
};

}  // namespace gert
#pragma GCC visibility pop
