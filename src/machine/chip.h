// What the cores of one launch share.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "check/global_memory.h"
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

// Signals between cores. What the three numbers of a key mean is up to its channel.
enum class Channel : uint8_t { kSyncAll, kFlag, kMailbox };
using SignalKey = std::tuple<Channel, int64_t, int64_t, int64_t>;

// What the cores that have come pass on to those that wait, for the checker and for timing.
struct Signal {
  std::shared_ptr<check::Knowledge> knowledge = std::make_shared<check::Knowledge>();
  std::optional<uint32_t> recorded_as;
};

struct Meeting {
  int64_t arrivals = 0;
  Signal signal;
};

isa::Region region_of(const Binding& binding);

struct Chip {
  // A core that runs ahead waits for its turn rather than hold back more stores than this.
  static constexpr size_t kStoreLogBytes = size_t{2} << 20;

  Chip(const Launch& request, std::function<void(Scheduler::Task&)> body);

  const Binding* buffer_near(uint64_t address) const;
  // From `address` to the end of the constants that it lies in; empty if it lies in none.
  std::span<const uint8_t> constants_from(uint64_t address) const;
  const Binding* buffer_with_role(isa::Role role) const;
  size_t core_count() const { return size_t{launch.block_dim} * (mix.cube + mix.vector); }

  // Such as "vector core 3".
  std::string core_name(size_t index) const;

  // The device mappings let raw pointers only read inputs, while cores run ahead or the checker wants to know of any
  // other use. That use traps, and its buffer is unlocked.
  void lock_buffers();
  void unlock(const Binding& binding);
  // Ends running ahead for the rest of the launch. The caller has the turn.
  void serialize();

  const Launch& launch;
  CoreMix mix;
  Scheduler scheduler;
  BlockPool unified_buffers;
  BlockPool cube_memories;
  BlockPool store_logs{kStoreLogBytes};

  // Guarded by the turn.
  std::map<SignalKey, Meeting> meetings;
  std::map<SignalKey, int64_t> flags_sent;
  std::map<SignalKey, std::deque<Signal>> flags_raised;
  check::GlobalMemory history;
  std::vector<const DeviceBuffer*> slack_copied_into;
  uint64_t instructions = 0;
  std::vector<const DeviceBuffer*> locked;
};

}  // namespace belay::machine
