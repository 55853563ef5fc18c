// What the cores of one launch share.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "machine/launch.h"
#include "machine/scheduler.h"

namespace belay::machine {

// Keeps large blocks for the next core: fresh ones would cost a page fault for every page.
class BlockPool {
 public:
  using Block = std::unique_ptr<uint8_t[]>;
  explicit BlockPool(size_t block_bytes) : block_bytes_(block_bytes) {}

  Block take();
  void give_back(Block block);

 private:
  size_t block_bytes_;
  std::mutex mutex_;
  std::vector<Block> spare_;
};

// Counters of cross-core signals. What the three numbers of a key mean is up to its channel.
enum class Channel : uint8_t { kSyncAll, kFlagsSent, kFlagArrival, kFlag, kMailbox };
using SignalKey = std::tuple<Channel, int64_t, int64_t, int64_t>;

struct Chip {
  // A core that runs ahead waits for its turn rather than hold back more stores than this.
  static constexpr size_t kStoreLogBytes = size_t{2} << 20;

  Chip(const Launch& request, std::function<void(Scheduler::Task&)> body);

  const Binding* buffer_near(uint64_t address) const;
  // From `address` to the end of the constants that it lies in; empty if it lies in none.
  std::span<const uint8_t> constants_from(uint64_t address) const;
  const Binding* buffer_with_role(isa::Role role) const;
  size_t core_count() const { return size_t{launch.block_dim} * (mix.cube + mix.vector); }

  // While cores run ahead, the device mappings let raw pointers only read inputs. Any other use traps.
  void lock_buffers() const;
  // Ends running ahead for the rest of the launch. The caller has the turn.
  void serialize();

  const Launch& launch;
  CoreMix mix;
  Scheduler scheduler;
  BlockPool unified_buffers;
  BlockPool cube_memories;
  BlockPool store_logs{kStoreLogBytes};

  // Guarded by the turn.
  std::map<SignalKey, int64_t> signals;
  std::vector<const DeviceBuffer*> slack_copied_into;
  uint64_t instructions = 0;
  bool buffers_unlocked = false;
};

}  // namespace belay::machine
