// PyTorch's npu device. torch_npu/_build.py compiles all these files as one, against the user's PyTorch.
#pragma once

#include <ATen/EmptyTensor.h>
#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include "belay/abi/program/tensors.h"
#include "torch_npu/csrc/core/NPUStorageImpl.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace belay::npu {

constexpr c10::DeviceType kDevice = c10::DeviceType::PrivateUse1;

// `value`, with change(tensor) for each tensor that it is or holds.
c10::IValue with_tensors(const c10::IValue& value, const auto& change) {
  if (value.isTensor()) return value.toTensor().defined() ? c10::IValue(change(value.toTensor())) : value;
  if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
  c10::impl::GenericList list(value.toList().elementType());
  for (const c10::IValue& member : value.toListRef()) list.push_back(with_tensors(member, change));
  return list;
}

// ---- module.cpp

// Turns the findings so far into Python's warnings, and throws for an error.
void deliver_findings();

// ---- device.cpp

void start_device();
at::Generator& default_generator();
// The CPU's generator behind one of the device's.
at::Generator on_host(const at::Generator& generator);

// ---- memory.cpp

struct Usage {
  uint64_t bytes;
  uint64_t peak_bytes;
};

void start_memory();
Usage memory_usage();
void reset_peak();
c10::Allocator* pinned_allocator();
bool is_pinned(const void* memory);
void resize_storage(const c10::Storage& storage, size_t bytes);
// Its storage grows if it must.
void set_geometry(const at::Tensor& tensor, c10::IntArrayRef sizes, c10::IntArrayRef strides, int64_t offset);
at::Tensor empty_on(c10::Device device, c10::IntArrayRef sizes, c10::IntArrayRef strides, at::ScalarType dtype);

// While it lives, this thread's large CPU tensors lie in device memory, so that a result need not be copied.
class Lending {
 public:
  Lending();
  Lending(const Lending&) = delete;
  ~Lending();

 private:
  bool was_lending_;
};

// The same memory as a tensor of the device, if it was lent and nothing else holds it. Else an undefined tensor.
at::Tensor take_back(const at::Tensor& result, c10::Device device);

// ---- products.cpp

// Does a product of CPU tensors that the chip's built-in operator would give to its cube. False for any other call.
bool multiply_as_cube(std::string_view name, torch::jit::Stack& stack);

// ---- host_views.cpp

// CPU tensors on the memory of the device's, for one operator.
class HostViews {
 public:
  explicit HostViews(const char* api);
  HostViews(const HostViews&) = delete;
  ~HostViews();

  at::Tensor of(const at::Tensor& tensor, tensors::Use use);

 private:
  const char* api_;
  c10::SmallVector<std::pair<const void*, c10::Storage>, 4> storages_;
};

// These take a tensor that has had a host view.
bool may_be_undefined(const at::Tensor& tensor);
void warn_if_undefined(const at::Tensor& tensor, const std::string& use);
void define(const at::Tensor& tensor);
// The labels of its elements, in its shape.
at::Tensor labels_of(const at::Tensor& tensor);
at::Tensor labels_like(const at::Tensor& tensor, tensors::Label label);
void write_labels(const at::Tensor& tensor, const at::Tensor& labels);

// Either may be on the CPU. Within the device, undefined elements stay so.
void copy(const at::Tensor& target, const at::Tensor& source);

}  // namespace belay::npu
