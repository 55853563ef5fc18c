// The devices, and the macros for errors and logs.
#pragma once

#include <c10/core/TensorOptions.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <string>

#include "acl/acl.h"

#define NPU_CHECK_ERROR(code, ...)                                                      \
  do {                                                                                  \
    const aclError belay_code = (code);                                                 \
    TORCH_CHECK(belay_code == ACL_SUCCESS, #code " gives the error ", belay_code, ": ", \
                aclGetRecentErrMsg() == nullptr ? "" : aclGetRecentErrMsg());           \
  } while (false)

// CANN's log files are not written here.
#define ASCEND_LOGD(...) static_cast<void>(0)
#define ASCEND_LOGI(...) static_cast<void>(0)
#define ASCEND_LOGW(...) static_cast<void>(0)
#define ASCEND_LOGE(...) static_cast<void>(0)

// Each ends the message of a TORCH_CHECK.
#define OPS_ERROR(code) ::std::string(" (" #code ")")
#define PTA_ERROR(code) OPS_ERROR(code)

namespace at_npu::key {

constexpr c10::DeviceType NativeDeviceType = c10::DeviceType::PrivateUse1;
constexpr c10::DispatchKey NativeDispatchKey = c10::DispatchKey::PrivateUse1;

}  // namespace at_npu::key

namespace c10_npu {

inline const c10::impl::DeviceGuardImplInterface& belay_device() {
  TORCH_CHECK(c10::impl::hasDeviceGuardImpl(at_npu::key::NativeDeviceType),
              "there is no npu device; import torch_npu first");
  return *c10::impl::getDeviceGuardImpl(at_npu::key::NativeDeviceType);
}

inline c10::DeviceIndex device_count() { return belay_device().deviceCount(); }
inline c10::DeviceIndex current_device() { return belay_device().getDevice().index(); }
inline void set_device(c10::DeviceIndex device) { belay_device().setDevice({at_npu::key::NativeDeviceType, device}); }

inline aclError GetDevice(int32_t* device) {
  *device = static_cast<uint8_t>(current_device());
  return ACL_SUCCESS;
}

inline aclError SetDevice(c10::DeviceIndex device) {
  set_device(device);
  return ACL_SUCCESS;
}

inline bool npuSynchronizeDevice(bool /*check_error*/ = true) {
  belay_device().synchronizeDevice(current_device());
  return true;
}

inline void device_synchronize() { npuSynchronizeDevice(); }

}  // namespace c10_npu

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return at_npu::key::NativeDeviceType; }
inline bool is_npu(const c10::Device& device) { return device.is_privateuseone(); }

// For a tensor, or its options.
template <typename T>
auto is_npu(const T& value) -> decltype(is_npu(value.device())) {
  return is_npu(value.device());
}

}  // namespace torch_npu::utils
