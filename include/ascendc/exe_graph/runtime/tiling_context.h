// The argument of a tiling function.
#pragma once

#include <typeinfo>

#include "exe_graph/runtime/extended_kernel_context.h"
#include "platform/platform_infos_def.h"

namespace gert {

class TilingContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const StorageShape* GetInputShape(size_t index) const { return shape_of(GetInputTensor(index)); }
  const StorageShape* GetOptionalInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
  const StorageShape* GetRequiredInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
  const StorageShape* GetDynamicInputShape(size_t ir_index, size_t relative_index) const {
    return shape_of(GetDynamicInputTensor(ir_index, relative_index));
  }
  const StorageShape* GetOutputShape(size_t index) const { return GetOutputPointer<StorageShape>(index); }

  fe::PlatFormInfos* GetPlatformInfo() const { return node_->platform; }
  const void* GetCompileInfo() const { return node_->compile_info; }
  template <typename T>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(node_->compile_info);
  }
  int32_t GetDeterministic() const { return node_->deterministic != 0 || node_->deterministic_level != 0 ? 1 : 0; }
  int32_t GetDeterministicLevel() const { return node_->deterministic_level; }

  // Only a test's tensors can be views.
#define BELAY_VIEW(Kind, tensor, ...)                                            \
  bool Kind##IsView(__VA_ARGS__) const { return view_of(tensor) != nullptr; }    \
  const Stride* Get##Kind##Stride(__VA_ARGS__) const {                           \
    return view_of(tensor) == nullptr ? nullptr : &view_of(tensor)->GetStride(); \
  }                                                                              \
  int64_t Get##Kind##Offset(__VA_ARGS__) const {                                 \
    return view_of(tensor) == nullptr ? -1 : view_of(tensor)->GetOffset();       \
  }
  BELAY_VIEW(Input, GetInputTensor(index), size_t index)
  BELAY_VIEW(RequiredInput, GetRequiredInputTensor(ir_index), size_t ir_index)
  BELAY_VIEW(OptionalInput, GetOptionalInputTensor(ir_index), size_t ir_index)
  BELAY_VIEW(DynamicInput, GetDynamicInputTensor(ir_index, relative_index), size_t ir_index, size_t relative_index)
  BELAY_VIEW(Output, GetOutputPointer<Tensor>(index), size_t index)
#undef BELAY_VIEW

  ge::graphStatus SetTilingKey(uint64_t tiling_key, BELAY_CALLER) {
    node_->key_where = where;
    return set(node_->tiling_key, tiling_key);
  }

  ge::graphStatus SetBlockDim(uint32_t block_dim, BELAY_CALLER) {
    node_->block_dim_where = where;
    return set(node_->block_dim, block_dim);
  }

  ge::graphStatus SetSimdNumBlocks(uint32_t num_blocks, BELAY_CALLER) { return SetBlockDim(num_blocks, where); }
  ge::graphStatus SetScheduleMode(uint32_t schedule_mode) { return set(node_->schedule_mode, schedule_mode); }
  ge::graphStatus SetAicpuBlockDim(uint32_t block_dim) { return set(node_->aicpu_block_dim, block_dim); }
  ge::graphStatus SetAicpuNumBlocks(uint32_t num_blocks) { return SetAicpuBlockDim(num_blocks); }
  ge::graphStatus SetLocalMemorySize(uint32_t local_memory_size) {
    return set(node_->local_memory_bytes, local_memory_size);
  }
  ge::graphStatus SetDynUBufSize(uint32_t dyn_ubuf_size) { return SetLocalMemorySize(dyn_ubuf_size); }
  ge::graphStatus SetSimtBlockDim(const Dim3& block_dim) { return set(node_->simt_block, block_dim); }
  ge::graphStatus SetSimtGridDim(const Dim3& grid_dim) { return set(node_->simt_grid, grid_dim); }
  ge::graphStatus SetTilingCond(int32_t tiling_cond) { return set(node_->tiling_cond, tiling_cond); }
  ge::graphStatus SetNeedAtomic(bool atomic) { return set(node_->needs_atomic, atomic); }

  uint64_t GetTilingKey() const { return node_->tiling_key; }
  uint32_t GetBlockDim() const { return node_->block_dim; }
  uint32_t GetSimdNumBlocks() const { return node_->block_dim; }
  uint32_t GetScheduleMode() const { return node_->schedule_mode; }
  uint32_t GetAicpuBlockDim() const { return node_->aicpu_block_dim; }
  uint32_t GetAicpuNumBlocks() const { return node_->aicpu_block_dim; }
  uint32_t GetLocalMemorySize() const { return node_->local_memory_bytes; }
  uint32_t GetDynUBufSize() const { return node_->local_memory_bytes; }
  const Dim3* GetSimtBlockDim() const { return &node_->simt_block; }
  const Dim3* GetSimtGridDim() const { return &node_->simt_grid; }
  int32_t GetTilingCond() const { return node_->tiling_cond; }
  bool NeedAtomic() const { return node_->needs_atomic; }

  TilingData* GetRawTilingData() { return node_->tiling_data; }

  // Null if T does not fit.
  template <typename T>
  T* GetTilingData(BELAY_CALLER) {
    TilingData* data = GetRawTilingData();
    if (data == nullptr || data->GetCapacity() < sizeof(T)) return nullptr;
    data->SetDataSize(sizeof(T), where);
    node_->plain_struct = typeid(T).name();
    node_->plain_struct_bytes = sizeof(T);
    return static_cast<T*>(data->GetData());
  }

  size_t* GetWorkspaceSizes(size_t workspace_count, BELAY_CALLER) {
    ContinuousVector* sizes = node_->workspace_sizes;
    if (sizes == nullptr || sizes->SetSize(workspace_count) != ge::GRAPH_SUCCESS) return nullptr;
    node_->workspace_where = where;
    return static_cast<size_t*>(sizes->MutableData());
  }

  size_t GetWorkspaceNum() const { return node_->workspace_sizes == nullptr ? 0 : node_->workspace_sizes->GetSize(); }

 private:
  static const TensorV2* view_of(const Tensor* tensor) {
    const auto* view = static_cast<const TensorV2*>(tensor);
    return tensor != nullptr && tensor->GetVersion() == kTensorV2 && view->GetStride().GetDimNum() != 0 ? view
                                                                                                        : nullptr;
  }

  static const StorageShape* shape_of(const Tensor* tensor) {
    return tensor == nullptr ? nullptr : &tensor->GetShape();
  }

  template <typename T>
  static ge::graphStatus set(T& field, T value) {
    field = value;
    return ge::GRAPH_SUCCESS;
  }
};

}  // namespace gert

// Last, so that it slows down few headers.
#include "belay/abi/host/noted_returns.h"
