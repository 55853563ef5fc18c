#include "machine/block.h"

#include <cstring>
#include <map>
#include <mutex>

#include "exec/execute.h"

namespace belay::machine {
namespace {

struct Spares {
  struct Spare {
    std::unique_ptr<uint8_t[]> data;
    uint64_t written_bytes;
  };

  std::mutex mutex;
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
    data_ = std::make_unique_for_overwrite<uint8_t[]>(bytes + kHostLineBytes);
    return;
  }
  // The latest is the likeliest to be in the processor's cache.
  const auto spare = spares().by_size.extract(std::prev(end));
  data_ = std::move(spare.mapped().data);
  stale_bytes_ = spare.mapped().written_bytes;
}

Block::~Block() {
  const std::lock_guard lock(spares().mutex);
  spares().by_size.emplace(bytes_, Spares::Spare{std::move(data_), written_bytes_});
}

void Block::wipe() {
  std::memset(data(), exec::kUndefinedByte, stale_bytes_);
  written_bytes_ = 0;
}

}  // namespace belay::machine
