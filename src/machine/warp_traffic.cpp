#include "machine/warp_traffic.h"

#include <utility>

#include "belay/abi/kernel/threads.h"

namespace belay::machine {

void WarpTraffic::select(uint32_t thread) {
  using kernel::simt::kWarpThreads;
  const uint32_t before = std::exchange(thread_, thread);
  if (thread <= before || thread / kWarpThreads != before / kWarpThreads) ++round_;
  ++turn_;
}

void WarpTraffic::count(uint64_t site, uint64_t address, bool is_global) {
  constexpr uint64_t kDataCacheLineBytes = 128;
  Site& known = sites_[site];
  if (std::exchange(known.round, round_) != round_) known.lines.clear();
  if (std::exchange(known.turn, turn_) != turn_) known.next = 0;
  const uint64_t line = address / kDataCacheLineBytes;
  if (known.next == known.lines.size()) {
    known.lines.push_back(line);
    ++instructions;
  }
  if (std::exchange(known.lines[known.next++], line) != line && is_global) ++further_lines;
}

}  // namespace belay::machine
