#include "machine/block.h"

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <mutex>
#include <new>

#include "exec/execute.h"

namespace belay::machine {
namespace {

// On the chip a pointer into UB is an offset, and kernels compute with its low 32 bits.
constexpr uint64_t kSpacingBytes = uint64_t{1} << 32;

struct Spares {
  struct Spare {
    uint8_t* data;
    uint64_t written_bytes;
  };

  std::mutex mutex;
  uint64_t next_address = 16 * kSpacingBytes;
  std::multimap<uint64_t, Spare> by_size;
};

// Never destroyed, since a program may exit while cores run.
Spares& spares() {
  static auto* const all = new Spares;
  return *all;
}

}  // namespace

Block::Block(uint64_t bytes) : bytes_(bytes), stale_bytes_(bytes), written_bytes_(bytes) {
  const std::lock_guard lock(spares().mutex);
  const auto [first, end] = spares().by_size.equal_range(bytes);
  if (first == end) {
    // The system takes the hint if the place is free.
    void* const hint = reinterpret_cast<void*>(spares().next_address - kGuardBytes);
    spares().next_address += kSpacingBytes;
    void* guarded = mmap(hint, bytes + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    data_ = static_cast<uint8_t*>(guarded) + kGuardBytes;
    if (guarded == MAP_FAILED || mprotect(data_, bytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    return;
  }
  // The latest is the likeliest to be in the processor's cache.
  const auto spare = spares().by_size.extract(std::prev(end));
  data_ = spare.mapped().data;
  stale_bytes_ = spare.mapped().written_bytes;
}

Block::~Block() {
  const std::lock_guard lock(spares().mutex);
  spares().by_size.emplace(bytes_, Spares::Spare{data_, written_bytes_});
}

void Block::wipe() {
  std::memset(data(), exec::kUndefinedByte, stale_bytes_);
  written_bytes_ = 0;
}

}  // namespace belay::machine
