#include "engine/worker/shared_buffer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "machine/device_buffer.h"

namespace belay::engine {
namespace {

using machine::DeviceBuffer;

struct Arena {
  pid_t owner = 0;
  int file = -1;
  uint64_t file_bytes = 0;
  std::set<uint64_t> ends;  // of the living buffers. A gap between them takes no memory
};

Arena& arena() {
  static auto* const own = new Arena;
  if (own->owner != getpid()) *own = {getpid(), memfd_create("belay-tensors", MFD_CLOEXEC)};
  return *own;
}

}  // namespace

int SharedBuffer::file() { return arena().file; }

Result<std::shared_ptr<SharedBuffer>> SharedBuffer::allocate(std::string name, uint64_t bytes) {
  Arena& own = arena();
  const uint64_t mapped_bytes = DeviceBuffer::layout_of(bytes).mapped_bytes;
  const uint64_t begin = own.ends.empty() ? 0 : *own.ends.rbegin();
  const uint64_t end = begin + mapped_bytes;
  void* const pages = end > own.file_bytes && ftruncate(own.file, static_cast<off_t>(end)) != 0
                          ? MAP_FAILED
                          : mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, own.file,
                                 static_cast<off_t>(begin));
  if (pages == MAP_FAILED) return own_failure("cannot allocate {} bytes for {}: {}", bytes, name, std::strerror(errno));
  own.file_bytes = std::max(own.file_bytes, end);
  own.ends.insert(end);
  std::shared_ptr<SharedBuffer> buffer(new SharedBuffer);
  buffer->place_ = {std::move(name), begin, bytes};
  buffer->file_ = own.file;
  buffer->pages_ = static_cast<uint8_t*>(pages);
  return buffer;
}

SharedBuffer::~SharedBuffer() {
  const uint64_t mapped_bytes = DeviceBuffer::layout_of(place_.bytes).mapped_bytes;
  munmap(pages_, mapped_bytes);
  if (file_ != file()) return;  // the parent's
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(place_.offset_bytes),
            static_cast<off_t>(mapped_bytes));
  arena().ends.erase(place_.offset_bytes + mapped_bytes);
}

std::span<uint8_t> SharedBuffer::bytes() const {
  return {pages_ + DeviceBuffer::layout_of(place_.bytes).lead_bytes, place_.bytes};
}

}  // namespace belay::engine
