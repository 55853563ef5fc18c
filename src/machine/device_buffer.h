// One allocation in global memory.
//
// It is mapped twice. The library works through the host mapping; the kernel is given the device mapping, which lies
// between wide guard zones and can be locked to catch raw pointers. Both are shared with child processes.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/result.h"
#include "isa/footprint.h"

namespace belay::machine {

class DeviceBuffer {
 public:
  // Zeroed. `name` is for findings, such as "input x".
  static Result<std::shared_ptr<DeviceBuffer>> allocate(std::string name, uint64_t bytes);
  DeviceBuffer(const DeviceBuffer&) = delete;
  ~DeviceBuffer();

  const std::string& name() const { return name_; }
  std::span<uint8_t> host() const { return {host_pages_ + lead_bytes_, bytes_}; }
  uint8_t* device() const { return device_pages_ + lead_bytes_; }

  // Whether `address` is in the device mapping or its guard zones, and so was surely meant for this buffer.
  bool is_near(uint64_t address) const;
  bool is_mapped(uint64_t address) const;

  // PROT_* flags for the device mapping.
  void protect(int protection) const;

  // Takes the page faults now, so that they do not count as the kernel's time.
  void prefault() const;

  // What raw pointers wrote beside the data, where no guard page can lie.
  bool is_slack_written() const;
  bool is_margin_written() const;
  void reset_surroundings() const;

 private:
  DeviceBuffer() = default;
  std::span<uint8_t> slack() const;
  std::span<uint8_t> trailing_margin() const;

  std::string name_;
  uint64_t bytes_ = 0;
  uint64_t lead_bytes_ = 0;
  uint64_t mapped_bytes_ = 0;
  uint8_t* host_pages_ = nullptr;
  uint8_t* device_pages_ = nullptr;
};

}  // namespace belay::machine
