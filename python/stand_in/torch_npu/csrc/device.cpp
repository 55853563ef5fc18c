// The current device and stream, events and random numbers, as PyTorch asks a device for them.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/core/GeneratorForPrivateuseone.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/version.h>

#include <array>

#include "backend.h"

namespace belay::npu {
namespace {

using c10::Device, c10::DeviceIndex, c10::Stream;

// As many as the runtime has. They are all one device.
constexpr DeviceIndex kDeviceCount = 8;
// PyTorch never destroys a stream, so they are handed out in rotation.
constexpr size_t kPooledStreams = 32;

aclrtStream default_handle = nullptr;
thread_local DeviceIndex current_index = 0;
thread_local std::array<aclrtStream, kDeviceCount> current_handles{};

aclrtStream handle_of(const Stream& stream) {
  return stream.id() == 0 ? default_handle : c10_npu::NPUStream(stream).stream();
}

size_t index_of(Device device) {
  const DeviceIndex index = device.has_index() ? device.index() : current_index;
  TORCH_CHECK(index < kDeviceCount, "there is no device ", device, "; ids run from 0 to ", kDeviceCount - 1);
  return static_cast<uint8_t>(index);
}

Stream stream_of(Device device, aclrtStream handle) {
  return Stream(Stream::UNSAFE, {kDevice, static_cast<DeviceIndex>(index_of(device))},
                reinterpret_cast<c10::StreamId>(handle == nullptr ? default_handle : handle));
}

// A kernel's failure comes as its finding.
void conclude(aclError code) {
  deliver_findings();
  if (code != ACL_ERROR_RT_AICORE_EXCEPTION) NPU_CHECK_ERROR(code);
}

struct Guard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return kDevice; }
  DeviceIndex deviceCount() const noexcept override { return kDeviceCount; }
  Device getDevice() const override { return {kDevice, current_index}; }

  void setDevice(Device device) const override {
    uncheckedSetDevice({kDevice, static_cast<DeviceIndex>(index_of(device))});
  }

  void uncheckedSetDevice(Device device) const noexcept override {
    if (std::exchange(current_index, device.index()) != device.index()) aclrtSetDevice(device.index());
  }

  Device exchangeDevice(Device device) const override {
    const Device previous = getDevice();
    setDevice(device);
    return previous;
  }

  // Older releases declare this and exchangeStream noexcept, so an id that is too large fails elsewhere.
  Stream getStream(Device device) const noexcept override {
    if (device.index() >= kDeviceCount) return Stream(Stream::DEFAULT, device);
    return stream_of(device, current_handles[index_of(device)]);
  }

  Stream getDefaultStream(Device device) const override { return stream_of(device, nullptr); }
  Stream getStreamFromGlobalPool(Device device, bool /*is_urgent*/) const override { return getNewStream(device, 0); }

  Stream getNewStream(Device device, int /*priority*/) const override {
    static std::mutex mutex;
    static std::array<aclrtStream, kPooledStreams> pool{};
    static size_t count = 0;
    const std::lock_guard lock(mutex);
    aclrtStream& handle = pool[count++ % kPooledStreams];
    if (handle == nullptr) NPU_CHECK_ERROR(aclrtCreateStream(&handle));
    return stream_of(device, handle);
  }

  Stream exchangeStream(Stream stream) const noexcept override {
    if (stream.device_index() >= kDeviceCount) return stream;
    return stream_of(stream.device(), std::exchange(current_handles[stream.device_index()], handle_of(stream)));
  }

  void synchronizeStream(const Stream& stream) const override { conclude(aclrtSynchronizeStream(handle_of(stream))); }
  void synchronizeDevice(DeviceIndex /*index*/) const override { conclude(aclrtSynchronizeDevice()); }
  void synchronizeEvent(void* event) const override {
    conclude(event == nullptr ? ACL_SUCCESS : aclrtSynchronizeEvent(event));
  }

  // A program that polls would never end if asking did not do the work.
  bool queryStream(const Stream& stream) const override {
    synchronizeStream(stream);
    return true;
  }

  bool queryEvent(void* event) const override {
    synchronizeEvent(event);
    return true;
  }

  void record(void** event, const Stream& stream, DeviceIndex /*index*/, c10::EventFlag /*flag*/) const override {
    if (*event == nullptr) NPU_CHECK_ERROR(aclrtCreateEvent(event));
    NPU_CHECK_ERROR(aclrtRecordEvent(*event, handle_of(stream)));
  }

  void block(void* event, const Stream& stream) const override {
    if (event != nullptr) conclude(aclrtStreamWaitEvent(handle_of(stream), event));
  }

  void destroyEvent(void* event, DeviceIndex /*index*/) const noexcept override {
    if (event != nullptr) aclrtDestroyEvent(event);
  }

  double elapsedTime(void* start, void* end, DeviceIndex /*index*/) const override {
    float milliseconds = 0;
    NPU_CHECK_ERROR(aclrtEventElapsedTime(&milliseconds, start, end));
    return milliseconds;
  }
};

// It has a sequence of its own, so that drawing on the device leaves the CPU's alone.
struct Generator final : c10::GeneratorImpl {
  Generator(DeviceIndex index, at::Generator source)
      : GeneratorImpl({kDevice, index}, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)), host(std::move(source)) {}

  void set_current_seed(uint64_t seed) override { host.set_current_seed(seed); }
  uint64_t current_seed() const override { return host.current_seed(); }
  uint64_t seed() override { return host.seed(); }
  void set_offset(uint64_t offset) override { host.set_offset(offset); }
  uint64_t get_offset() const override { return host.get_offset(); }
  void set_state(const c10::TensorImpl& state) override { host.unsafeGetGeneratorImpl()->set_state(state); }
  c10::intrusive_ptr<c10::TensorImpl> get_state() const override { return host.unsafeGetGeneratorImpl()->get_state(); }
  Generator* clone_impl() const override { return new Generator(device().index(), host.clone()); }

  at::Generator host;
};

at::Generator new_generator(DeviceIndex index) {
  return at::make_generator<Generator>(index, at::detail::createCPUGenerator());
}

struct Hooks final : at::PrivateUse1HooksInterface {
  // Not every release has these two to override.
  bool isBuilt() const { return true; }      // NOLINT(modernize-use-override)
  bool isAvailable() const { return true; }  // NOLINT(modernize-use-override)

  bool hasPrimaryContext(DeviceIndex /*index*/) const override { return true; }
  DeviceIndex deviceCount() const override { return kDeviceCount; }
  DeviceIndex getCurrentDevice() const override { return current_index; }
  void setCurrentDevice(DeviceIndex index) const override { c10_npu::set_device(index); }
  Device getDeviceFromPtr(void* /*memory*/) const override { return {kDevice, current_index}; }
  bool isPinnedPtr(const void* memory) const override { return is_pinned(memory); }
  c10::Allocator* getPinnedMemoryAllocator() const override { return pinned_allocator(); }
  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
    resize_storage(storage, bytes);
  }
  const at::Generator& getDefaultGenerator(DeviceIndex /*index*/) const override { return default_generator(); }
  at::Generator getNewGenerator(DeviceIndex index) const override { return new_generator(index); }
};

}  // namespace

at::Generator& default_generator() {
  static auto* const generator = new at::Generator(new_generator(0));
  return *generator;
}

at::Generator on_host(const at::Generator& generator) {
  TORCH_CHECK(generator.device().is_privateuseone(), "Expected a 'npu' device type for generator but found '",
              generator.device().type(), "'");
  return generator.get<Generator>()->host;
}

void start_device() {
  default_handle = tensors::attach(deliver_findings);
  const c10::impl::DeviceGuardImplRegistrar guard(kDevice, new Guard);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
#if TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR == 6
  REGISTER_GENERATOR_PRIVATEUSE1(new_generator)
#endif
  default_generator().seed();
  // For operators that have no gradient. Newer releases have their own.
  if (!c10::Dispatcher::singleton().hasBackendFallbackForDispatchKey(c10::DispatchKey::AutogradPrivateUse1)) {
    static auto* const library =
        new torch::Library(torch::Library::IMPL, "_", c10::DispatchKey::AutogradPrivateUse1, __FILE__, __LINE__);
    library->fallback(torch::autograd::basicAutogradNotImplementedFallback());
  }
}

}  // namespace belay::npu
