#include "check/thread_races.h"

#include <bit>

namespace belay::check {

void ThreadCells::split(Range offsets) {
  const auto narrower = static_cast<uint8_t>(std::countr_zero(offsets.begin | offsets.end));
  for (std::vector<ThreadCell>* cells : {&stores, &reads}) {
    if (cells->empty()) continue;
    cells->resize(kPageBytes >> narrower);
    for (size_t i = cells->size(); i-- > 0;) (*cells)[i] = (*cells)[i >> (shift - narrower)];
  }
  shift = narrower;
}

void ThreadRaces::begin(uint32_t thread_count) {
  now_ = barrier_time_ = 1;
  warp_times_ = {};
  threads_.assign(thread_count, {});
}

inline bool ThreadRaces::is_ordered(ThreadCell earlier) const {
  if (earlier.time < barrier_time_) return true;
  if (earlier.thread == thread_ && !earlier.has(ThreadCell::kInWarp | ThreadCell::kAcrossWarps)) return true;
  const uint32_t warp = thread_ / kWarpThreads;
  if (earlier.thread / kWarpThreads == warp && !earlier.has(ThreadCell::kAcrossWarps) &&
      earlier.time < warp_times_[warp])
    return true;
  return earlier.time < threads_[earlier.thread].fenced && earlier.time < threads_[thread_].heard;
}

bool ThreadRaces::needs_old(const ThreadCells& page, Range cells) {
  if (page.stores.empty()) return true;
  for (uint64_t at = cells.begin; at < cells.end; ++at) {
    if (page.stores[at].time == 0) return true;
  }
  return false;
}

const ThreadRaces::Rival* ThreadRaces::read(ThreadCells& page, Range cells, uint32_t line, bool notes_old) {
  const Rival* rival = nullptr;
  std::vector<ThreadCell>& reads = page.of(false);
  for (uint64_t at = cells.begin; at < cells.end; ++at) {
    const ThreadCell store = page.stores.empty() ? ThreadCell() : page.stores[at];
    if (store.has(ThreadCell::kIsSignal)) {
      threads_[thread_].heard = now_;
    } else if (!is_ordered(store)) {
      rival = keep({store, true});
    }
    ThreadCell& cell = reads[at];
    if (notes_old && store.time == 0) cell.flags |= ThreadCell::kReadOld;
    if (is_ordered(cell)) {
      cell = {now_, thread_, line, static_cast<uint8_t>(cell.flags & ThreadCell::kReadOld)};
      continue;
    }
    // The first reader stays, since the latest is the likeliest to store next.
    cell.time = now_;
    cell.flags |= cell.thread / kWarpThreads == thread_ / kWarpThreads ? ThreadCell::kInWarp : ThreadCell::kAcrossWarps;
  }
  return rival;
}

const ThreadRaces::Rival* ThreadRaces::store(ThreadCells& page, Range cells, uint32_t line, unsigned flags) {
  const Rival* rival = nullptr;
  const bool is_atomic = (flags & ThreadCell::kIsAtomic) != 0;
  if (std::exchange(threads_[thread_].signals_next, false)) flags |= ThreadCell::kIsSignal;
  if (is_atomic) threads_[thread_].heard = now_;
  const bool minds_reads = !page.reads.empty() && (flags & ThreadCell::kIsSignal) == 0;
  flags |= is_atomic ? ThreadCell::kWasUpdated : ThreadCell::kWasStored;
  std::vector<ThreadCell>& stores = page.of(true);
  for (uint64_t at = cells.begin; at < cells.end; ++at) {
    ThreadCell& cell = stores[at];
    // A lock is taken by an atomic, and may be given back by a plain store after a fence.
    const bool may_overlap = is_atomic ? cell.has(ThreadCell::kIsAtomic | ThreadCell::kIsSignal)
                                       : cell.has(ThreadCell::kIsAtomic) && (flags & ThreadCell::kIsSignal) != 0;
    const bool is_in_order = is_ordered(cell);
    if (!may_overlap && !is_in_order) rival = keep({cell, true});
    if (minds_reads && !is_ordered(page.reads[at])) rival = keep({page.reads[at], false});
    // So that the last of many atomics does not pass for the only one.
    const unsigned others = may_overlap && !is_in_order ? ThreadCell::kAcrossWarps : 0;
    const unsigned kept = cell.flags & (ThreadCell::kWasStored | ThreadCell::kWasUpdated);
    cell = {now_, others != 0 ? cell.thread : thread_, line, static_cast<uint8_t>(flags | kept | others)};
  }
  return rival;
}

}  // namespace belay::check
