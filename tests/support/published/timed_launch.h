// Launches that are timed and not computed.
#pragma once

#include <stdexcept>

#include "kernel/launch.h"
#include "timing/recording.h"

namespace belay::test {

class TimedLaunch {
 public:
  TimedLaunch(const arch::Soc& soc, isa::KernelType type, uint64_t blocks)
      : launch_{.soc = &soc, .type = type, .block_dim = static_cast<uint32_t>(blocks), .checks = check::Level::kOff} {}

  // Its pages are never touched.
  uint8_t* allocate(const char* name, uint64_t bytes, isa::Role role) {
    const auto& buffer = buffers_.emplace_back(*machine::DeviceBuffer::allocate(name, bytes));
    launch_.buffers.push_back({buffer.get(), role});
    return buffer->device();
  }

  timing::Trace trace(std::function<void(machine::CoreKind)> kernel, timing::Places computed = {}) {
    timing::Recording recording(computed);
    std::string fault;
    launch_.kernel = std::move(kernel);
    launch_.recording = &recording;
    launch_.on_finding = [&](const Finding& finding) { fault = to_string(finding); };
    static_cast<void>(*kernel::run(launch_));  // throws if it has failed
    if (!fault.empty()) throw std::runtime_error(fault);
    if (recording.lacks_values()) return trace(launch_.kernel, recording.wanted());
    return std::move(*std::move(recording).finish());
  }

 private:
  machine::Launch launch_;
  std::vector<std::shared_ptr<machine::DeviceBuffer>> buffers_;
};

}  // namespace belay::test
