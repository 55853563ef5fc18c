// What the ranks of one group have asked of their HCCL server. The turn guards it.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "isa/stream.h"
#include "machine/device_buffer.h"

namespace belay::machine {

// One rank's side of a task. Each of its rounds is committed and awaited by itself.
struct Collective {
  enum class Kind : uint8_t { kAllReduce, kAllGather, kReduceScatter, kAllToAll, kAwaitOtherGroup };

  // What the first round sends to one rank, or receives from it. Each later round's lies just after it.
  struct Part {
    uint64_t address = 0;
    uint64_t bytes = 0;
  };

  Kind kind = Kind::kAllReduce;
  const char* api = "";
  SourceLocation where;
  std::vector<Part> sends;  // by rank
  std::vector<Part> receipts;
  DataType type = DataType::kOther;
  isa::Reduction reduction = isa::Reduction::kNone;
  uint32_t rounds = 1;
  bool skips_own_part = false;
  bool moves_nothing = false;
  size_t awaited_task = 0;  // of the other group

  std::vector<isa::Signal> commits;
  std::vector<isa::Signal> completions;
};

// One rank's side of a group.
struct Membership {
  std::deque<Collective> tasks;
  std::optional<size_t> sender;  // the core that gives the server its tasks
  std::optional<SourceLocation> initialised_at;
  std::optional<SourceLocation> finalised_at;
};

// The memory that the runtime gives one rank of a group.
struct GroupMemory {
  const DeviceBuffer* context = nullptr;
  const DeviceBuffer* window_in = nullptr;
  const DeviceBuffer* window_out = nullptr;
};

}  // namespace belay::machine
