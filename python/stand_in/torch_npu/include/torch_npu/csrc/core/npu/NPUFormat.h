// How a tensor lies in memory. Here it is always in row-major order, as in ND, NCHW and their like.
#pragma once

#include <ATen/ATen.h>
#include <ATen/EmptyTensor.h>
#include <c10/util/strides.h>

#include "torch_npu/csrc/core/NPUStorageImpl.h"

namespace at_npu::native {

inline void belay_check_format(int64_t format) {
  const bool is_plain = format == ACL_FORMAT_UNDEFINED || format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW ||
                        format == ACL_FORMAT_NHWC || format == ACL_FORMAT_NCDHW || format == ACL_FORMAT_NCL;
  TORCH_CHECK_NOT_IMPLEMENTED(is_plain, "Belay does not support the format ",
                              format == ACL_FORMAT_FRACTAL_NZ ? "FRACTAL_NZ" : std::to_string(format), " in PyTorch");
}

inline int64_t get_npu_format(const at::Tensor& tensor) {
  TORCH_CHECK(torch_npu::utils::is_npu(tensor), "get_npu_format is given a tensor of ", tensor.device());
  return ACL_FORMAT_ND;
}

inline std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) {
  get_npu_format(tensor);
  return c10::IntArrayRef(
             static_cast<torch_npu::NPUStorageImpl*>(tensor.storage().unsafeGetStorageImpl())->npu_desc_.storage_sizes_)
      .vec();
}

inline at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
  belay_check_format(format);
  return tensor;
}

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool /*keep_format*/ = false) {
  belay_check_format(format);
  return at::empty(sizes, options);
}

// `data` is device memory, and stays the caller's.
inline at::Tensor from_blob(void* data, c10::IntArrayRef sizes, c10::IntArrayRef strides,
                            const c10::TensorOptions& options = {}) {
  const c10::Device device(key::NativeDeviceType,
                           options.device().has_index() ? options.device().index() : c10_npu::current_device());
  return at::Tensor(torch_npu::belay_tensor_on(
      {data, device}, at::detail::computeStorageNbytes(sizes, strides, options.dtype().itemsize()), nullptr,
      options.dtype(), sizes, strides));
}

inline at::Tensor from_blob(void* data, c10::IntArrayRef sizes, const c10::TensorOptions& options = {}) {
  return native::from_blob(data, sizes, c10::contiguous_strides(sizes), options);
}

}  // namespace at_npu::native
