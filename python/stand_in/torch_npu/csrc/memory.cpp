// The allocators, and the operators that make tensors or change their storage.
#include <ATen/EmptyTensor.h>
#include <ATen/ops/empty.h>
#include <c10/core/CPUAllocator.h>
#include <c10/util/strides.h>
#include <torch/library.h>

#include <map>
#include <mutex>

#include "backend.h"

namespace belay::npu {
namespace {

constexpr size_t kLeastLentBytes = size_t{64} << 10;

// Never destroyed, since Python frees tensors until the very end.
struct Books {
  std::mutex mutex;
  Usage usage{};
  std::map<const void*, size_t> pinned;
  std::map<const void*, void*> lent;  // the device's address, by the host's
  c10::Allocator* cpu_allocator = c10::GetCPUAllocator();
};

Books& books = *new Books;

thread_local bool is_lending = false;

void release(void* memory) {
  if (memory == nullptr) return;
  const uint64_t bytes = tensors::release(memory);
  const std::lock_guard lock(books.mutex);
  books.usage.bytes -= bytes;
}

c10::DataPtr counted(void* memory, size_t bytes, c10::Device device) {
  const std::lock_guard lock(books.mutex);
  books.usage.peak_bytes = std::max(books.usage.peak_bytes, books.usage.bytes += bytes);
  return {memory, memory, release, device};
}

c10::DataPtr allocate_on(c10::Device device, size_t bytes) {
  void* memory = bytes == 0 ? nullptr : tensors::allocate(bytes);
  TORCH_CHECK_WITH(OutOfMemoryError, bytes == 0 || memory != nullptr, "NPU out of memory: cannot allocate ", bytes,
                   " bytes beside the ", memory_usage().bytes, " in use");
  return counted(memory, bytes, device);
}

at::Tensor bytes_at(const void* memory, size_t bytes) {
  const auto count = static_cast<int64_t>(bytes);
  return at::Tensor(torch_npu::belay_tensor_on({const_cast<void*>(memory), c10_npu::belay_device_at(-1)}, bytes,
                                               nullptr, caffe2::TypeMeta::Make<uint8_t>(), count, 1));
}

struct DeviceAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t bytes) override { return allocate_on(c10_npu::belay_device_at(-1), bytes); }
  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* target, const void* source, size_t bytes) const override {
    copy(bytes_at(target, bytes), bytes_at(source, bytes));
  }
};

DeviceAllocator& device_allocator = *new DeviceAllocator;

struct HostAllocator : c10::Allocator {
  void copy_data(void* target, const void* source, size_t bytes) const override {
    default_copy_data(target, source, bytes);
  }
};

struct PinnedAllocator final : HostAllocator {
  static void unpin(void* memory) {
    if (memory == nullptr) return;
    {
      const std::lock_guard lock(books.mutex);
      books.pinned.erase(memory);
    }
    tensors::release_pinned(memory);
  }

  c10::DataPtr allocate(size_t bytes) override {
    void* memory = bytes == 0 ? nullptr : tensors::allocate_pinned(bytes);
    TORCH_CHECK_WITH(OutOfMemoryError, bytes == 0 || memory != nullptr, "cannot pin ", bytes, " bytes");
    const std::lock_guard lock(books.mutex);
    books.pinned[memory] = bytes;
    return {memory, memory, unpin, c10::kCPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return unpin; }
};

// The device's address, if the host's was lent. It no longer is.
void* end_loan(const void* host) {
  const std::lock_guard lock(books.mutex);
  const auto loan = books.lent.extract(host);
  return loan ? loan.mapped() : nullptr;
}

// Stands in front of the CPU's allocator.
struct LendingAllocator final : HostAllocator {
  static void give_back(void* host) {
    void* memory = end_loan(host);
    memory != nullptr ? static_cast<void>(tensors::release(memory)) : books.cpu_allocator->raw_deleter()(host);
  }

  c10::DataPtr allocate(size_t bytes) override {
    void* memory = is_lending && bytes >= kLeastLentBytes ? tensors::allocate(bytes) : nullptr;
    if (memory == nullptr) return books.cpu_allocator->allocate(bytes);
    void* host = tensors::open({memory, 0, bytes}, tensors::Use::kOverwrite, "");
    const std::lock_guard lock(books.mutex);
    books.lent[host] = memory;
    return {host, host, give_back, c10::kCPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return give_back; }
};

c10::intrusive_ptr<c10::StorageImpl> make_storage(c10::StorageImpl::use_byte_size_t tag, c10::SymInt bytes,
                                                  c10::DataPtr memory, c10::Allocator* allocator, bool is_resizable) {
  if (memory == nullptr) memory = allocator->allocate(bytes.expect_int());
  return c10::make_intrusive<torch_npu::NPUStorageImpl>(tag, std::move(bytes), std::move(memory), allocator,
                                                        is_resizable);
}

// Findings call it so.
at::Tensor named(at::TensorBase tensor) {
  std::string name = "the tensor " + std::string(c10::getDtypeNames(tensor.scalar_type()).first) + "[";
  for (const int64_t size : tensor.sizes()) name.append(name.back() == '[' ? "" : ",").append(std::to_string(size));
  tensors::rename(tensor.storage().data(), (name + "]").c_str());
  return at::Tensor(std::move(tensor));
}

c10::DimVector strides_in(c10::IntArrayRef sizes, std::optional<c10::MemoryFormat> format) {
  if (format.value_or(c10::MemoryFormat::Contiguous) == c10::MemoryFormat::Contiguous)
    return c10::contiguous_strides(sizes);
  return c10::DimVector(at::detail::empty_meta(sizes, at::kByte, format).strides());
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides, std::optional<at::ScalarType> dtype,
                         std::optional<c10::Layout> /*layout*/, std::optional<c10::Device> device,
                         std::optional<bool> pins) {
  TORCH_CHECK(!pins.value_or(false), "Only dense CPU tensors can be pinned");
  return empty_on(device.value_or(kDevice), sizes, strides, c10::dtype_or_default(dtype));
}

at::Tensor empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> dtype, std::optional<c10::Layout> layout,
                 std::optional<c10::Device> device, std::optional<bool> pins, std::optional<c10::MemoryFormat> format) {
  return empty_strided(sizes, strides_in(sizes, format), dtype, layout, device, pins);
}

// torch_npu's does not keep the strides, and bindings count on that.
at::Tensor empty_like(const at::Tensor& tensor, std::optional<at::ScalarType> dtype, std::optional<c10::Layout> layout,
                      std::optional<c10::Device> device, std::optional<bool> pins,
                      std::optional<c10::MemoryFormat> format) {
  const c10::TensorOptions options =
      c10::TensorOptions().dtype(dtype).layout(layout).device(device).pinned_memory(pins);
  return at::empty(tensor.sizes(), tensor.options().merge_in(options),
                   format == c10::MemoryFormat::Preserve ? std::nullopt : format);
}

const at::Tensor& resize(const at::Tensor& tensor, c10::IntArrayRef sizes, std::optional<c10::MemoryFormat> format) {
  if (tensor.sizes() != sizes || format)
    set_geometry(tensor, sizes, strides_in(sizes, format), tensor.storage_offset());
  return tensor;  // NOLINT(bugprone-return-const-ref-from-parameter): PyTorch sets the signature
}

at::Tensor& set_storage(at::Tensor& tensor, c10::Storage storage, int64_t offset, c10::IntArrayRef sizes,
                        c10::IntArrayRef strides) {
  TORCH_CHECK(storage.device_type() == kDevice, "a tensor of ", tensor.device(), " cannot take a storage of ",
              storage.device());
  tensor.unsafeGetTensorImpl()->set_storage_keep_dtype(std::move(storage));
  set_geometry(tensor, sizes, strides.empty() ? strides_in(sizes, {}) : c10::DimVector(strides), offset);
  return tensor;
}

at::Tensor& clear_storage(at::Tensor& tensor) {
  return set_storage(tensor, empty_on(tensor.device(), 0, 1, tensor.scalar_type()).storage(), 0, 0, 1);
}

}  // namespace

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", TORCH_FN(empty));
  library.impl("empty_strided", TORCH_FN(empty_strided));
  library.impl("empty_like", TORCH_FN(empty_like));
  library.impl("resize_", TORCH_FN(resize));
  library.impl("set_", TORCH_FN(clear_storage));
  library.impl("set_.source_Storage_storage_offset", TORCH_FN(set_storage));
  // A freed block waits for every stream.
  library.impl("record_stream", [](at::Tensor& /*tensor*/, c10::Stream /*stream*/) {});
}

void start_memory() {
  c10::SetAllocator(kDevice, &device_allocator);
  c10::SetStorageImplCreate(kDevice, make_storage);
  c10::SetCPUAllocator(new LendingAllocator);
}

Usage memory_usage() {
  const std::lock_guard lock(books.mutex);
  return books.usage;
}

void reset_peak() {
  const std::lock_guard lock(books.mutex);
  books.usage.peak_bytes = books.usage.bytes;
}

c10::Allocator* pinned_allocator() {
  static auto* const allocator = new PinnedAllocator;
  return allocator;
}

bool is_pinned(const void* memory) {
  const std::lock_guard lock(books.mutex);
  auto block = books.pinned.upper_bound(memory);
  return block != books.pinned.begin() && memory < static_cast<const char*>((--block)->first) + block->second;
}

void resize_storage(const c10::Storage& storage, size_t bytes) {
  TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
  c10::DataPtr memory = allocate_on(storage.device(), bytes);
  device_allocator.copy_data(memory.get(), storage.data(), std::min(bytes, storage.nbytes()));
  storage.set_data_ptr_noswap(std::move(memory));
  storage.set_nbytes(bytes);
}

void set_geometry(const at::Tensor& tensor, c10::IntArrayRef sizes, c10::IntArrayRef strides, int64_t offset) {
  at::detail::check_size_nonnegative(sizes);
  const size_t bytes = at::detail::computeStorageNbytes(sizes, strides, tensor.itemsize(), offset);
  const bool grows = bytes > tensor.storage().nbytes();
  if (grows) resize_storage(tensor.storage(), bytes);
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides, offset);
  if (grows) named(tensor);
}

at::Tensor empty_on(c10::Device device, c10::IntArrayRef sizes, c10::IntArrayRef strides, at::ScalarType dtype) {
  at::detail::check_size_nonnegative(sizes);
  if (dtype == at::kDouble) {
    TORCH_WARN_ONCE("The npu device has no float64, so it uses float32 instead, as torch_npu does");
    dtype = at::kFloat;
  }
  const size_t bytes = at::detail::computeStorageNbytes(sizes, strides, c10::elementSize(dtype));
  const c10::Device place = c10_npu::belay_device().getDefaultStream(device).device();
  return named(torch_npu::belay_tensor_on(allocate_on(place, bytes), bytes, &device_allocator,
                                          c10::scalarTypeToTypeMeta(dtype), sizes, strides));
}

Lending::Lending() : was_lending_(std::exchange(is_lending, true)) {}
Lending::~Lending() { is_lending = was_lending_; }

at::Tensor take_back(const at::Tensor& result, c10::Device device) {
  const c10::Storage& storage = result.storage();
  const size_t bytes = result.nbytes();
  const bool is_alone = result.use_count() == 1 && storage.use_count() == 1 && storage.nbytes() == bytes;
  const bool is_plain = result.scalar_type() != at::kDouble && !result.is_conj() && !result.is_neg();
  void* memory = is_alone && is_plain && result.is_contiguous() ? end_loan(storage.data()) : nullptr;
  if (memory == nullptr) return {};
  static_cast<void>(storage.mutable_data_ptr().release_context());
  tensors::define({memory, 0, bytes});
  return named(torch_npu::belay_tensor_on(counted(memory, bytes, device), bytes, &device_allocator, result.dtype(),
                                          result.sizes(), result.strides()));
}

}  // namespace belay::npu
