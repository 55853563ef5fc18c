// The argument of a TilingParse function, which fills the struct that GetCompileInfo later gives the tiling function.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "platform/platform_infos_def.h"

namespace gert {

class TilingParseContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  template <typename T>
  T* GetCompiledInfo() {
    return static_cast<T*>(node_->compile_info);
  }
  fe::PlatFormInfos* GetPlatformInfo() const { return node_->platform; }
  const char* GetCompiledJson() const { return node_->compiled_json; }
};

}  // namespace gert
