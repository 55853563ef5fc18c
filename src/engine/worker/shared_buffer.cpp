#include "engine/worker/shared_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "machine/device_buffer.h"

namespace belay::engine {
namespace {

using machine::DeviceBuffer;

// The start of the file stays mapped and keeps its pages, so a small buffer costs no call of the system.
constexpr uint64_t kKeptBytes = uint64_t{4} << 20;

uint8_t* map_file(int file, uint64_t offset_bytes, uint64_t bytes, int flags) {
  void* pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | flags, file, static_cast<off_t>(offset_bytes));
  return pages == MAP_FAILED ? nullptr : static_cast<uint8_t*>(pages);
}

struct Arena {
  pid_t owner = 0;
  int file = -1;
  uint8_t* kept = file < 0 ? nullptr : map_file(file, 0, kKeptBytes, 0);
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

Result<std::shared_ptr<SharedBuffer>> SharedBuffer::allocate(std::string name, uint64_t bytes,
                                                             uint64_t repeated_bytes) {
  Arena& own = arena();
  const uint64_t mapped_bytes = DeviceBuffer::layout_of(bytes).mapped_bytes;
  const uint64_t begin = own.ends.empty() ? 0 : *own.ends.rbegin();
  const uint64_t end = begin + mapped_bytes;
  uint8_t* pages = nullptr;
  if (own.kept != nullptr && (end <= own.file_bytes || ftruncate(own.file, static_cast<off_t>(end)) == 0))
    pages = end <= kKeptBytes ? own.kept + begin : map_file(own.file, begin, mapped_bytes, MAP_POPULATE);
  if (pages == nullptr) return own_failure("cannot allocate {} bytes for {}: {}", bytes, name, std::strerror(errno));
  if (begin < kKeptBytes) std::memset(pages, 0, std::min(end, kKeptBytes) - begin);
  own.file_bytes = std::max(own.file_bytes, end);
  own.ends.insert(end);
  std::shared_ptr<SharedBuffer> buffer(new SharedBuffer);
  buffer->place_ = {std::move(name), begin, bytes, repeated_bytes};
  buffer->file_ = own.file;
  buffer->pages_ = pages;
  return buffer;
}

SharedBuffer::~SharedBuffer() {
  const uint64_t mapped_bytes = DeviceBuffer::layout_of(place_.bytes).mapped_bytes;
  const uint64_t end = place_.offset_bytes + mapped_bytes;
  const bool is_own = file_ == file();  // and not the parent's
  if (is_own) arena().ends.erase(end);
  if (end <= kKeptBytes) return;
  if (is_own) madvise(pages_, mapped_bytes, MADV_REMOVE);
  munmap(pages_, mapped_bytes);
}

std::span<uint8_t> SharedBuffer::bytes() const {
  return {pages_ + DeviceBuffer::layout_of(place_.bytes).lead_bytes, place_.bytes};
}

}  // namespace belay::engine
