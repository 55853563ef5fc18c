// The latest read, or the latest write, that one pipe has made of each byte of one on-chip memory.
//
// Whatever waits for an access has waited for all earlier ones of its pipe, so the latest is all that counts. A page is
// only as fine as the accesses that have cut it: one stamp serves all of it, a block, or a byte.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "arch/soc.h"
#include "check/footprints.h"
#include "check/pipe_clocks.h"

namespace belay::check {

struct alignas(uint64_t) Stamp {
  Tick tick;
  uint32_t site;  // which call made the access
  bool operator==(const Stamp&) const = default;
};

// All ranges must lie inside the memory, and none may be empty. Ticks may not decrease.
class AccessLog {
 public:
  struct Found {
    Stamp stamp;
    Range bytes;
  };

  explicit AccessLog(uint64_t memory_bytes);

  [[gnu::always_inline]] void add(Range bytes, Stamp stamp) {
    latest_ = stamp.tick;
    if (bytes.begin < touched_.begin) touched_.begin = bytes.begin;
    if (bytes.end > touched_.end) touched_.end = bytes.end;
    const bool is_few_blocks = (bytes.begin | bytes.end) % kBlockBytes == 0 && bytes.size() < kPageBytes &&
                               bytes.begin / kPageBytes == (bytes.end - 1) / kPageBytes;
    is_few_blocks ? add_blocks(bytes, stamp) : add_any(bytes, stamp);
  }
  void add(const isa::Operand& operand, Stamp stamp);

  Tick latest() const { return latest_; }

  // Whether any of the bytes has an access after tick `ended`.
  bool has(Range bytes, Tick ended) const {
    if (!bytes.meets(touched_)) return false;
    for (uint64_t page = bytes.begin / kPageBytes; page * kPageBytes < bytes.end; ++page) {
      if (pages_[page].latest > ended) return has_exactly(bytes, ended);
    }
    return false;
  }

  // The first of the operand's bytes with the latest tick after `ended`, as far as they have one stamp.
  std::optional<Found> find(const isa::Operand& operand, Tick ended) const;

  void for_each(Range bytes, Tick ended, const std::function<void(Range, Stamp)>& visit) const;

 private:
  static constexpr uint64_t kBlockBytes = arch::kBlockBytes;
  static constexpr uint64_t kPageBlocks = 64;
  static constexpr uint64_t kPageBytes = kPageBlocks * kBlockBytes;

  struct Page {
    Tick latest = 0;
    Stamp whole{};
    uint64_t own_blocks = 0;    // a bit for each block that has a stamp in `blocks_` instead
    uint64_t split_blocks = 0;  // and for each of those that has one for each byte
    std::unique_ptr<Stamp[]> bytes;
  };

  // Whole blocks of one page.
  [[gnu::always_inline]] void add_blocks(Range bytes, Stamp stamp) {
    const uint64_t first = bytes.begin / kBlockBytes;
    const uint64_t count = bytes.size() / kBlockBytes;
    const uint64_t bits = ~uint64_t{0} >> (kPageBlocks - count) << first % kPageBlocks;
    Page& page = pages_[bytes.begin / kPageBytes];
    page.latest = stamp.tick;
    page.own_blocks |= bits;
    page.split_blocks &= ~bits;
    Stamp* next = &blocks_[first];
    // A loop of fixed length becomes vector code.
    for (uint64_t steps = count / arch::kBlocksPerRepeat; steps != 0; --steps)
      next = std::fill_n(next, arch::kBlocksPerRepeat, stamp);
    std::fill_n(next, count % arch::kBlocksPerRepeat, stamp);
  }
  void add_any(Range bytes, Stamp stamp);
  void add_within_block(Range bytes, Stamp stamp);
  bool has_exactly(Range bytes, Tick ended) const;
  template <typename Visitor>
  bool scan(Range bytes, Tick ended, Visitor visit) const;

  Tick latest_ = 0;
  Range touched_{UINT64_MAX, 0};
  std::vector<Page> pages_;
  std::unique_ptr<Stamp[]> blocks_;
};

}  // namespace belay::check
