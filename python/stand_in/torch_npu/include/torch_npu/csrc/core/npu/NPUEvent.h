// A mark in a stream.
#pragma once

#include <c10/core/Event.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

class NPUEvent {
 public:
  explicit NPUEvent(unsigned /*flags*/ = 0) : event_(at_npu::key::NativeDeviceType, c10::EventFlag::BACKEND_DEFAULT) {}

  void record(const NPUStream& stream = getCurrentNPUStream()) { event_.record(stream.unwrap()); }
  void block(const NPUStream& stream) const { event_.block(stream.unwrap()); }
  bool query() const { return event_.query(); }
  void synchronize() const { event_.synchronize(); }
  float elapsed_time(const NPUEvent& end) const { return static_cast<float>(event_.elapsedTime(end.event_)); }

 private:
  c10::Event event_;
};

}  // namespace c10_npu
