// What every storage of the device is. Extensions cast to their own copy of these structs, so the members keep their
// order.
#pragma once

#include <ATen/core/TensorBase.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace torch_npu {

struct NPUStorageDesc {
  c10::SmallVector<int64_t, 5> base_sizes_;
  c10::SmallVector<int64_t, 5> base_strides_;
  c10::SmallVector<int64_t, 5> storage_sizes_;
  int64_t base_offset_ = 0;
  char base_dtype_ = 0;
  aclFormat origin_format_ = ACL_FORMAT_ND;
  aclFormat npu_format_ = ACL_FORMAT_ND;
  caffe2::TypeMeta data_type_ = caffe2::TypeMeta::Make<uint8_t>();
};

struct NPUStorageImpl : c10::StorageImpl {
  using StorageImpl::StorageImpl;

  NPUStorageDesc get_npu_desc() const { return npu_desc_; }

  NPUStorageDesc npu_desc_;
};

// A tensor that takes `memory`. Without an allocator, its storage cannot grow.
inline at::TensorBase belay_tensor_on(c10::DataPtr memory, size_t bytes, c10::Allocator* allocator,
                                      caffe2::TypeMeta dtype, c10::IntArrayRef sizes, c10::IntArrayRef strides,
                                      int64_t offset = 0) {
  auto storage = c10::make_intrusive<NPUStorageImpl>(c10::StorageImpl::use_byte_size_t(), static_cast<int64_t>(bytes),
                                                     std::move(memory), allocator, allocator != nullptr);
  storage->npu_desc_ = {{sizes.begin(), sizes.end()}, {strides.begin(), strides.end()}, {sizes.begin(), sizes.end()}};
  storage->npu_desc_.data_type_ = dtype;
  at::TensorBase tensor = at::detail::make_tensor_base<c10::TensorImpl>(
      c10::Storage(std::move(storage)), c10::DispatchKeySet(at_npu::key::NativeDispatchKey), dtype);
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides, offset);
  return tensor;
}

}  // namespace torch_npu
