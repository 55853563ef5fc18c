// Whether the accesses of one block's threads are in order. What cores do to each other is GlobalMemory's to judge.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "belay/abi/kernel/threads.h"
#include "check/footprints.h"

namespace belay::check {

// The latest store to a few bytes, or the reads of them since the threads last met.
struct ThreadCell {
  enum Flag : uint8_t {
    kWasStored = 1,     // ever, and not by an atomic
    kWasUpdated = 2,    // ever, by an atomic
    kIsAtomic = 4,      // the latest
    kIsSignal = 8,      // others may look at it at any time: it follows a fence, or it is a swap
    kInWarp = 16,       // other threads of the warp have read too
    kAcrossWarps = 32,  // and of other warps
    kReadOld = 64,      // a read has taken what was there before the threads began
  };

  bool has(unsigned wanted) const { return (flags & wanted) != 0; }

  uint32_t time = 0;  // 0 if there was no access
  uint32_t thread : 11 = 0;
  uint32_t line : 13 = 0;
  uint32_t flags : 8 = 0;
};

// The cells of one page of memory. They are as wide as the narrowest access so far.
struct ThreadCells {
  static constexpr uint64_t kPageBytes = 1024;

  // The indices of the cells for these offsets.
  Range fit(Range offsets) {
    if (((offsets.begin | offsets.end) & ((1U << shift) - 1)) != 0) split(offsets);
    return {offsets.begin >> shift, offsets.end >> shift};
  }
  std::vector<ThreadCell>& of(bool writes) {
    std::vector<ThreadCell>& cells = writes ? stores : reads;
    if (cells.empty()) cells.resize(kPageBytes >> shift);
    return cells;
  }

  uint8_t shift = 4;
  std::vector<ThreadCell> stores;
  std::vector<ThreadCell> reads;

 private:
  void split(Range offsets);
};

class ThreadRaces {
 public:
  static constexpr uint32_t kWarpThreads = kernel::simt::kWarpThreads;
  static constexpr uint32_t kMaxThreads = 2048;
  static constexpr uint32_t kMaxLines = 1U << 13;

  struct Rival {
    ThreadCell cell;
    bool stores;
  };

  void begin(uint32_t thread_count);
  void select(uint32_t thread) { thread_ = thread; }
  uint32_t thread() const { return thread_; }

  void note_barrier() { barrier_time_ = ++now_; }
  void note_warp_meeting(uint32_t warp) { warp_times_[warp] = ++now_; }
  void note_fence() { threads_[thread_] = {++now_, threads_[thread_].heard, true}; }

  // Whether the read takes bytes that no thread has stored.
  static bool needs_old(const ThreadCells& page, Range cells);
  // Each gives an earlier access that it races with, or null. The answer holds until the next call.
  const Rival* read(ThreadCells& page, Range cells, uint32_t line, bool notes_old);
  const Rival* store(ThreadCells& page, Range cells, uint32_t line, unsigned flags);
  // The same as `store`, for the usual one: of a whole cell that no thread has used. False if it is any other.
  bool stores_first(ThreadCells& page, uint64_t offset, uint64_t bytes, uint32_t line) {
    if (page.stores.empty() || !page.reads.empty() || bytes != 1U << page.shift || (offset & (bytes - 1)) != 0)
      return false;
    ThreadCell& cell = page.stores[offset >> page.shift];
    if (cell.time != 0 || threads_[thread_].signals_next) return false;
    cell = {now_, thread_, line, ThreadCell::kWasStored};
    return true;
  }

 private:
  struct Thread {
    uint32_t fenced = 0;
    uint32_t heard = 0;  // when it last looked at a signal
    bool signals_next = false;
  };

  bool is_ordered(ThreadCell earlier) const;
  const Rival* keep(Rival rival) { return &(rival_ = rival); }

  uint32_t now_ = 1;
  uint32_t thread_ = 0;
  uint32_t barrier_time_ = 1;
  std::array<uint32_t, kMaxThreads / kWarpThreads> warp_times_{};
  std::vector<Thread> threads_;
  Rival rival_{};
};

}  // namespace belay::check
