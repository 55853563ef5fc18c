// Lets the CPU's operators at the device's memory, and keeps track of the undefined elements meanwhile.
#include <ATen/EmptyTensor.h>
#include <c10/core/CPUAllocator.h>
#include <torch/library.h>

#include "backend.h"

namespace belay::npu {
namespace {

using tensors::Label, tensors::Use;

// From its first element to its last.
tensors::Span span_of(const at::Tensor& tensor) {
  const uint64_t begin = tensor.storage_offset() * tensor.itemsize();
  return {tensor.storage().data(), begin,
          begin + at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize())};
}

// One label for each place in the tensor's span, viewed as the tensor is.
at::Tensor spread_labels(const at::Tensor& tensor, Label label) {
  return at::Tensor(at::detail::empty_strided_cpu(tensor.sizes(), tensor.strides(), at::kShort))
      .as_strided({static_cast<int64_t>((span_of(tensor).end - span_of(tensor).begin) / tensor.itemsize())}, {1})
      .fill_(label)
      .as_strided(tensor.sizes(), tensor.strides());
}

at::Tensor& copy_into(at::Tensor& target, const at::Tensor& source, bool /*non_blocking*/) {
  copy(target, source);
  return target;
}

}  // namespace

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) { library.impl("copy_", TORCH_FN(copy_into)); }

HostViews::HostViews(const char* api) : api_(api) {
  tensors::catch_up(c10_npu::getCurrentNPUStream().stream());
  // A kernel's error comes before what follows from it.
  deliver_findings();
}

HostViews::~HostViews() {
  for (const auto& [memory, storage] : storages_) tensors::close(memory);
}

// The views of one storage share one too, so that PyTorch sees where they overlap.
at::Tensor HostViews::of(const at::Tensor& tensor, Use use) {
  if (!tensor.is_privateuseone()) return tensor;
  const c10::Storage& storage = tensor.storage();
  const bool has_gaps = use == Use::kOverwrite && !tensor.is_non_overlapping_and_dense();
  void* host = tensor.numel() == 0 ? nullptr : tensors::open(span_of(tensor), has_gaps ? Use::kWrite : use, api_);
  TORCH_CHECK(host != nullptr || tensor.numel() == 0, api_,
              " is given a tensor whose memory is not the device's, or is too short");
  auto* known =
      std::find_if(storages_.begin(), storages_.end(), [&](const auto& each) { return each.first == storage.data(); });
  // An operator may resize an empty output, which then gets memory of the CPU.
  c10::Storage shared = known != storages_.end() && host != nullptr
                            ? known->second
                            : c10::Storage(c10::Storage::use_byte_size_t(), host == nullptr ? 0 : storage.nbytes(),
                                           c10::DataPtr(host, c10::kCPU), c10::GetCPUAllocator(), true);
  if (known == storages_.end() && host != nullptr) storages_.emplace_back(storage.data(), shared);
  at::Tensor view = at::detail::make_tensor<c10::TensorImpl>(
      std::move(shared), c10::DispatchKeySet(c10::DispatchKey::CPU), tensor.dtype());
  view.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(),
                                                    host == nullptr ? 0 : tensor.storage_offset());
  view._set_conj(tensor.is_conj());
  view._set_neg(tensor.is_neg());
  return view;
}

bool may_be_undefined(const at::Tensor& tensor) {
  return tensor.is_privateuseone() && tensor.numel() != 0 && !tensors::is_defined(span_of(tensor));
}

at::Tensor labels_like(const at::Tensor& tensor, Label label) {
  return at::Tensor(at::detail::empty_cpu(tensor.sizes(), at::kShort)).fill_(label);
}

at::Tensor labels_of(const at::Tensor& tensor) {
  if (!may_be_undefined(tensor)) return labels_like(tensor, tensors::kDefined);
  at::Tensor labels = spread_labels(tensor, tensors::kDefined);
  tensors::read_labels(span_of(tensor), tensor.itemsize(), labels.mutable_data_ptr<Label>());
  return labels;
}

void write_labels(const at::Tensor& tensor, const at::Tensor& labels) {
  if (tensor.numel() == 0) return;
  const at::Tensor spread = spread_labels(tensor, tensors::kUnchanged).copy_(labels);
  tensors::write_labels(span_of(tensor), tensor.itemsize(), spread.const_data_ptr<Label>());
}

void define(const at::Tensor& tensor) {
  if (tensor.numel() != 0 && tensor.is_non_overlapping_and_dense()) return tensors::define(span_of(tensor));
  if (!may_be_undefined(tensor)) return;
  // fill_, unlike copy_, takes elements that overlap.
  const at::Tensor spread = spread_labels(tensor, tensors::kUnchanged).fill_(tensors::kDefined);
  tensors::write_labels(span_of(tensor), tensor.itemsize(), spread.const_data_ptr<Label>());
}

void warn_if_undefined(const at::Tensor& tensor, const std::string& use) {
  if (!may_be_undefined(tensor)) return;
  const at::Tensor labels = labels_of(tensor);
  for (auto label = labels.max().item<Label>(); label != tensors::kDefined; --label) {
    const auto count = labels.eq(label).sum().item<int64_t>();
    if (count != 0) tensors::warn_of_undefined(label, count, use.c_str());
  }
  tensors::forget_labels();
}

void copy(const at::Tensor& target, const at::Tensor& source) {
  {
    HostViews views("a copy by PyTorch");
    const at::Tensor from = views.of(source, Use::kRead);
    views.of(target, Use::kOverwrite).copy_(from);
    if (!target.is_privateuseone()) {
      warn_if_undefined(source, "PyTorch copies to the host");
    } else if (may_be_undefined(source)) {
      write_labels(target, labels_of(source));
      tensors::forget_labels();
    } else {
      define(target);
    }
  }
  deliver_findings();
}

}  // namespace belay::npu
