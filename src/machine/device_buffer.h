// One allocation in global memory.
//
// It is mapped twice. The library works through the host mapping; the kernel is given the device mapping, which lies
// between wide guard zones.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "isa/footprint.h"

namespace belay::machine {

class DeviceBuffer {
 public:
  // Zeroed. `name` is for findings, such as "input x".
  static Result<std::shared_ptr<DeviceBuffer>> allocate(std::string name, uint64_t bytes);
  // Full of the loud pattern, which takes no memory until it is written. It is mapped only once, so protect() holds for
  // host() too, and a child process gets a copy.
  static Result<std::shared_ptr<DeviceBuffer>> allocate_for_program(std::string name, uint64_t bytes);
  // The pages of a file that another process has laid out as `layout_of` says, with the contents that they have.
  // The file lacks `repeated_bytes` of them: in their place one of its stretches comes again and again.
  static Result<std::shared_ptr<DeviceBuffer>> map(std::string name, uint64_t bytes, int file, uint64_t offset_bytes,
                                                   uint64_t repeated_bytes = 0);
  // The most that a file may lack of a buffer of this size. It is 0 for all but large ones.
  static uint64_t repeatable_bytes(uint64_t bytes);
  DeviceBuffer(const DeviceBuffer&) = delete;
  ~DeviceBuffer();

  // Where the data lies in its pages.
  struct Layout {
    uint64_t lead_bytes;
    uint64_t mapped_bytes;
  };
  static Layout layout_of(uint64_t bytes);

  const std::string& name() const { return name_; }
  void rename(std::string name) { name_ = std::move(name); }
  std::span<uint8_t> host() const { return {host_pages_ + lead_bytes_, bytes_}; }
  uint8_t* device() const { return device_pages_ + lead_bytes_; }

  // Whether `address` is in the device mapping or its guard zones, and so was surely meant for this buffer.
  bool is_near(uint64_t address) const;
  bool is_mapped(uint64_t address) const;

  // PROT_* flags for the device mapping.
  void protect(int protection) const;
  // The same for the pages that hold some bytes.
  void protect(int protection, uint64_t offset_bytes, uint64_t bytes) const;

  // The loud pattern is to start at `offset_bytes`. Workspaces are often far larger than what a kernel uses, so each
  // chunk is filled only when reach() first comes to it.
  void fill_on_demand(uint64_t offset_bytes);
  // For a caller that has written all of it.
  void cancel_fill() { is_chunk_pending_.clear(); }
  // The host's pointer to these bytes.
  uint8_t* filled(uint64_t offset_bytes, uint64_t bytes) const {
    if (!is_chunk_pending_.empty()) fill_chunks(lead_bytes_ + offset_bytes, bytes);
    return host().data() + offset_bytes;
  }

  // Locks the device mapping until a kernel reaches it. So a launch pays only for the buffers that it uses.
  void close() const;
  void open() const;
  bool is_closed() const { return is_closed_.load(std::memory_order_acquire); }

  // As filled(), for a kernel.
  uint8_t* reach(uint64_t offset_bytes, uint64_t bytes) const {
    if (is_closed()) open();
    return filled(offset_bytes, bytes);
  }

  // Zeroes one that is mapped twice, and frees its pages.
  void wipe();

  // Takes the page faults now, so that they do not count as the kernel's time.
  void prefault() const;

  // What raw pointers wrote beside the data, where no guard page can lie.
  bool is_slack_written() const;
  bool is_margin_written() const;
  void reset_surroundings() const;

 private:
  DeviceBuffer(std::string name, uint64_t bytes);
  // Each is false if the system refuses, with errno set.
  bool reserve_addresses();
  bool map_pattern();
  Error allocation_failure() const;
  void fill_chunks(uint64_t mapped_offset_bytes, uint64_t bytes) const;
  std::span<uint8_t> slack() const;
  std::span<uint8_t> trailing_margin() const;

  std::string name_;
  uint64_t bytes_ = 0;
  uint64_t lead_bytes_ = 0;
  uint64_t mapped_bytes_ = 0;
  uint8_t* host_pages_ = nullptr;
  uint8_t* device_pages_ = nullptr;

  uint64_t pattern_offset_bytes_ = 0;
  mutable std::vector<uint8_t> is_chunk_pending_;
  mutable std::mutex filling_;  // a core may read ahead of its turn
  mutable std::atomic<bool> is_closed_ = false;
};

}  // namespace belay::machine
