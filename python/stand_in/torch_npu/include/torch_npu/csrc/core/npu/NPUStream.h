// Streams. The id of a c10::Stream is the runtime's handle.
#pragma once

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace c10_npu {

class NPUStream {
 public:
  explicit NPUStream(c10::Stream stream) : stream_(stream) {
    TORCH_CHECK(stream.device().is_privateuseone(), "NPUStream is given a stream of ", stream.device());
  }

  // torch_npu has a queue of tasks before the stream, which the argument may empty. Here a task starts at once.
  aclrtStream stream(bool /*need_empty*/ = true) const { return reinterpret_cast<aclrtStream>(stream_.id()); }
  operator aclrtStream() const { return stream(); }
  operator c10::Stream() const { return stream_; }
  c10::Stream unwrap() const { return stream_; }

  c10::StreamId id() const { return stream_.id(); }
  c10::Device device() const { return stream_.device(); }
  c10::DeviceType device_type() const { return stream_.device_type(); }
  c10::DeviceIndex device_index() const { return stream_.device_index(); }

  bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }

  bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

 private:
  c10::Stream stream_;
};

// -1 stands for the current one.
inline c10::Device belay_device_at(c10::DeviceIndex index) {
  return {at_npu::key::NativeDeviceType, index < 0 ? current_device() : index};
}

inline NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(belay_device().getStream(belay_device_at(device)));
}

inline NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(belay_device().getDefaultStream(belay_device_at(device)));
}

inline NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1) {
  return NPUStream(belay_device().getNewStream(belay_device_at(device)));
}

inline NPUStream getStreamFromPool(bool /*isHighPriority*/ = false, c10::DeviceIndex device = -1) {
  return getNPUStreamFromPool(device);
}

inline void setCurrentNPUStream(NPUStream stream) { belay_device().exchangeStream(stream.unwrap()); }

}  // namespace c10_npu
