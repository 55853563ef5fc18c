// A large block of the host's memory. It is kept for the next core or launch, since a fresh one costs a fault per page.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

namespace belay::machine {

class Block {
 public:
  // Holds whatever its last user left.
  explicit Block(uint64_t bytes);
  Block(const Block&) = delete;
  ~Block();

  // It starts a line of the host's cache, so that no aligned SIMD access straddles two.
  uint8_t* data() const { return data_.get() + -reinterpret_cast<uintptr_t>(data_.get()) % kHostLineBytes; }

  // Makes all of a block that has just been taken undefined. The user must then tell of what it writes, so that the
  // next wipe can leave the rest alone.
  void wipe();
  void note_written(uint64_t end_bytes) { written_bytes_ = std::clamp(end_bytes, written_bytes_, bytes_); }

 private:
  static constexpr uint64_t kHostLineBytes = 64;

  std::unique_ptr<uint8_t[]> data_;
  uint64_t bytes_;
  uint64_t stale_bytes_;    // from the start, by the last user
  uint64_t written_bytes_;  // and by this one
};

}  // namespace belay::machine
