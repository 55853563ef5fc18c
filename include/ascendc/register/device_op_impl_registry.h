// Registration of a tiling function that can sink to the device's AI CPU.
#pragma once

#include "exe_graph/runtime/tiling_context.h"

namespace optiling {

using SinkTilingFunc = belay::host::TilingFunction;

class DeviceOpImplRegister {
 public:
  DeviceOpImplRegister(const char* opType) : entry_(&belay::host::implementation_of(opType)) {}
  DeviceOpImplRegister(const DeviceOpImplRegister& other) = default;
  DeviceOpImplRegister(DeviceOpImplRegister&& other) noexcept = default;
  DeviceOpImplRegister& operator=(const DeviceOpImplRegister&) = delete;
  DeviceOpImplRegister& operator=(DeviceOpImplRegister&&) = delete;
  ~DeviceOpImplRegister() = default;

  DeviceOpImplRegister& Tiling(SinkTilingFunc func, BELAY_CALLER) {
    entry_->device_tiling = std::move(func);
    entry_->device_where = where;
    return *this;
  }

 private:
  belay::host::Implementation* entry_;
};

}  // namespace optiling

#define VAR_UNUSED __attribute__((unused))
#define DEVICE_IMPL_OP_OPTILING(optype)                                             \
  static optiling::DeviceOpImplRegister VAR_UNUSED g_deviceOpImplRegister##optype = \
      optiling::DeviceOpImplRegister(#optype)
