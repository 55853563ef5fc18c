// One use of an operator: what the contexts show to its functions, and what those answer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "belay/abi/host/operator_definition.h"
#include "exe_graph/runtime/compute_node_info.h"
#include "exe_graph/runtime/kernel_run_context.h"
#include "exe_graph/runtime/tensor.h"
#include "exe_graph/runtime/tiling_data.h"

namespace fe {
class PlatFormInfos;
}

namespace gert {

struct Dim3 {
  Dim3(uint32_t dim3_x, uint32_t dim3_y = 1, uint32_t dim3_z = 1) : x(dim3_x), y(dim3_y), z(dim3_z) {}

  uint32_t x;
  uint32_t y;
  uint32_t z;
};

}  // namespace gert

namespace belay::host {

struct Node {
  gert::ComputeNodeInfo info;
  // The inputs and then the outputs, most often tensors. An absent optional input takes no place here, or is null.
  std::vector<AsyncAnyValue> values;
  size_t input_count = 0;
  std::vector<std::shared_ptr<void>> owned;
  fe::PlatFormInfos* platform = nullptr;
  void* compile_info = nullptr;
  const char* compiled_json = "{}";  // an Ascend C kernel's build leaves nothing for it
  int32_t deterministic = 0;
  int32_t deterministic_level = 0;

  gert::TilingData* tiling_data = nullptr;
  gert::ContinuousVector* workspace_sizes = nullptr;
  uint64_t tiling_key = 0;
  uint32_t block_dim = 0;
  uint32_t schedule_mode = 0;
  bool needs_atomic = false;
  // Only their getters read these five. They serve HCCL, SIMT kernels and a graph's choice among tiling functions.
  uint32_t aicpu_block_dim = 0;
  uint32_t local_memory_bytes = 0;
  gert::Dim3 simt_block{0, 0, 0};
  gert::Dim3 simt_grid{0, 0, 0};
  int32_t tiling_cond = 0;
  const char* plain_struct = nullptr;  // the mangled name of T in GetTilingData<T>()
  size_t plain_struct_bytes = 0;
  SourceLocation key_where;
  SourceLocation block_dim_where;
  SourceLocation workspace_where;
};

}  // namespace belay::host
