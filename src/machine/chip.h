// What the cores of one launch share. Several ranks share it too, since each can reach the others' windows.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "check/global_memory.h"
#include "isa/stream.h"
#include "machine/launch.h"
#include "machine/scheduler.h"

namespace belay::machine {

// Signals between cores. What the three numbers of a key mean is up to its channel.
enum class Channel : uint8_t { kSyncAll, kFlag, kMailbox, kEveryCore };
using SignalKey = std::tuple<Channel, int64_t, int64_t, int64_t>;

struct Meeting {
  int64_t arrivals = 0;
  isa::Signal signal;
  // The author's call that has left a signal here, which some core must take. None for the library's own.
  const char* api = nullptr;
  SourceLocation where;
};

// Those of one rank, whose cores they know by their places.
struct Signals {
  std::map<SignalKey, Meeting> meetings;
  std::map<SignalKey, int64_t> flags_sent;
  std::map<SignalKey, std::deque<Meeting>> flags_raised;
  std::map<size_t, std::vector<isa::Parcel>> parcels;  // by their receiver
  isa::Signal fences;  // what cores have done before a fence, which any later atomic is taken to follow
};

isa::Region region_of(const Binding& binding);

struct Chip {
  Chip(const Launch& request, Scheduler& turns);

  const Binding* buffer_near(uint64_t address) const;
  // From `address` to the end of the constants that it lies in; empty if it lies in none.
  std::span<const uint8_t> constants_from(uint64_t address) const;
  // What an address in global memory is meant for. It has no name if it is near nothing.
  isa::Region region_near(uint64_t address) const;
  const Binding* buffer_with_role(isa::Role role, uint32_t rank = 0) const;

  // The cores are numbered rank by rank, and the servers come last.
  size_t cores_per_rank() const { return size_t{launch.block_dim} * (mix.cube + mix.vector); }
  size_t first_server() const { return cores_per_rank() * launch.ranks; }

  // Such as "vector core 3".
  std::string core_name(size_t index) const;

  // Whether cores may read the buffer ahead of their turn, as EarlyReads describes. Every store rules that out.
  bool may_be_input(const Binding& binding) const {
    return !is_ruled_out[&binding - launch.buffers.data()].load(std::memory_order_relaxed);
  }
  void rule_out_as_input(const Binding& binding) {
    if (may_be_input(binding)) is_ruled_out[&binding - launch.buffers.data()] = true;
  }

  const Launch& launch;
  CoreMix mix;
  Scheduler& scheduler;
  bool may_restart_cores = false;
  std::vector<std::atomic<bool>> is_ruled_out = std::vector<std::atomic<bool>>(launch.buffers.size());

  // Guarded by the turn.
  std::vector<Signals> signals{launch.ranks};
  std::vector<std::vector<Membership>> groups{launch.groups.size(), std::vector<Membership>(launch.ranks)};
  check::GlobalMemory history;
  std::vector<const DeviceBuffer*> slack_copied_into;
  uint64_t instructions = 0;
};

// Which core of which chip a task is.
struct Seat {
  Chip& chip;
  size_t core;
  Scheduler::Task& task;
};

}  // namespace belay::machine
