// Each sets the current device or stream for as long as it lives.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

struct NPUGuard : c10::DeviceGuard {
  explicit NPUGuard(c10::Device device) : DeviceGuard(checked(device)) {}
  explicit NPUGuard(c10::DeviceIndex index) : DeviceGuard(belay_device_at(index)) {}

  void set_device(c10::Device device) { reset_device(checked(device)); }

  static c10::Device checked(c10::Device device) {
    TORCH_CHECK(device.is_privateuseone(), "an NPUGuard is given the device ", device);
    return device;
  }
};

struct OptionalNPUGuard : c10::OptionalDeviceGuard {
  OptionalNPUGuard() = default;
  explicit OptionalNPUGuard(std::optional<c10::Device> device) {
    if (device) set_device(*device);
  }
  explicit OptionalNPUGuard(std::optional<c10::DeviceIndex> index) {
    if (index) set_index(*index);
  }

  void set_device(c10::Device device) { reset_device(NPUGuard::checked(device)); }
  void set_index(c10::DeviceIndex index) { reset_device(belay_device_at(index)); }
};

using NPUStreamGuard = c10::StreamGuard;
using OptionalNPUStreamGuard = c10::OptionalStreamGuard;

}  // namespace c10_npu
