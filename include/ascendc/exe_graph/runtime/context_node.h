// One use of an operator: what the contexts show to its functions, and what those answer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "belay/abi/host/operator_definition.h"
#include "exe_graph/runtime/compute_node_info.h"
#include "exe_graph/runtime/tensor.h"
#include "exe_graph/runtime/tiling_data.h"

namespace fe {
class PlatFormInfos;
}

namespace belay::host {

struct Node {
  gert::ComputeNodeInfo info;
  std::vector<gert::Tensor> inputs;  // an absent optional input takes no place here
  std::vector<gert::Tensor> outputs;
  std::vector<void*> raw_inputs;  // of a KernelContext
  std::vector<void*> raw_outputs;
  fe::PlatFormInfos* platform = nullptr;
  void* compile_info = nullptr;
  int32_t deterministic_level = 0;

  gert::TilingData* tiling_data = nullptr;
  gert::ContinuousVector* workspace_sizes = nullptr;
  uint64_t tiling_key = 0;
  uint32_t block_dim = 0;
  uint32_t schedule_mode = 0;
  bool needs_atomic = false;
  // Only their getters read these three. They serve HCCL, SIMT kernels and a graph's choice among tiling functions.
  uint32_t aicpu_block_dim = 0;
  uint32_t local_memory_bytes = 0;
  int32_t tiling_cond = 0;
  const char* plain_struct = nullptr;  // the mangled name of T in GetTilingData<T>()
  size_t plain_struct_bytes = 0;
  SourceLocation key_where;
  SourceLocation block_dim_where;
  SourceLocation workspace_where;
};

// The element at `index`, or null.
template <typename Vector>
auto element_or_null(Vector& elements, size_t index) -> decltype(elements.data()) {
  return index < elements.size() ? &elements[index] : nullptr;
}

}  // namespace belay::host
