// A large block of the host's memory. It is kept for the next core or launch, since a fresh one costs a fault per page.
#pragma once

#include <algorithm>
#include <cstdint>

namespace belay::machine {

class Block {
 public:
  // Holds whatever its last user left.
  explicit Block(uint64_t bytes);
  Block(const Block&) = delete;
  ~Block();

  uint8_t* data() const { return data_; }
  // Whether the address is in the block or its guard zones, where nothing else can lie.
  bool is_near(uint64_t address) const {
    return address - (reinterpret_cast<uint64_t>(data_) - kGuardBytes) < bytes_ + 2 * kGuardBytes;
  }

  // Makes all of a block that has just been taken undefined. The user must then tell of what it writes, so that the
  // next wipe can leave the rest alone.
  void wipe();
  void note_written(uint64_t end_bytes) { written_bytes_ = std::clamp(end_bytes, written_bytes_, bytes_); }

 private:
  static constexpr uint64_t kGuardBytes = uint64_t{512} << 10;

  uint8_t* data_;
  uint64_t bytes_;
  uint64_t stale_bytes_;    // from the start, by the last user
  uint64_t written_bytes_;  // and by this one
};

}  // namespace belay::machine
