// Memory that this process and its workers both see.
//
// All of it lies in one file in memory, which a worker gets as it starts. So a task names a buffer by its place,
// however many buffers it has.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/result.h"

namespace belay::engine {

struct BufferPlace {
  std::string name;  // for findings, such as "input x"
  uint64_t offset_bytes = 0;
  uint64_t bytes = 0;
  uint64_t repeated_bytes = 0;  // that a worker sees beyond those, as DeviceBuffer::map gives them
};

class SharedBuffer {
 public:
  // Zeroed.
  static Result<std::shared_ptr<SharedBuffer>> allocate(std::string name, uint64_t bytes, uint64_t repeated_bytes = 0);
  SharedBuffer(const SharedBuffer&) = delete;
  ~SharedBuffer();

  // A forked process has a file of its own.
  static int file();

  const BufferPlace& place() const { return place_; }
  std::span<uint8_t> bytes() const;

 private:
  SharedBuffer() = default;

  BufferPlace place_;
  int file_ = -1;
  uint8_t* pages_ = nullptr;
};

}  // namespace belay::engine
