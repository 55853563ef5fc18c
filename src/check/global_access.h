// An instruction's use of global memory, as the other cores need to know it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "check/origin.h"
#include "check/pipe_clocks.h"

namespace belay::check {

struct GlobalAccess {
  enum class Kind : uint8_t { kRead, kWrite, kAtomic };

  Kind kind = Kind::kRead;
  isa::Pipe pipe = isa::Pipe::kScalar;
  DataType type = DataType::kOther;
  bool is_cached = false;       // it goes through the scalar unit's cache
  bool is_rounded = false;      // it can move only whole blocks
  bool is_small = false;        // enough to be a signal to other cores, or a look at all of theirs
  bool is_auto_synced = false;  // whatever the core issues later waits for it
  bool is_remote = false;       // the cube core makes it, for a Matmul call of this vector core
  bool is_collective = false;   // the HCCL server makes it
  bool needs_order = false;     // it adds floats atomically, and their order must be fixed
  uint8_t addend_bytes = 0;     // of each element that it adds atomically
  Tick tick = 0;
  const char* api = "";
  SourceLocation where;
};

inline std::string how_to_order(const GlobalAccess& earlier, const GlobalAccess& later) {
  return earlier.is_remote ? how_to_await(earlier.api) : how_to_order(earlier.pipe, later.pipe);
}

// For each core, what is known to have ended there.
using Knowledge = std::vector<PipeClock>;

inline void join(Knowledge& into, const Knowledge& other) {
  if (into.size() < other.size()) into.resize(other.size());
  for (size_t core = 0; core < other.size(); ++core) into[core].join(other[core]);
}

// Either may be null.
inline std::shared_ptr<const Knowledge> joined(const std::shared_ptr<const Knowledge>& first,
                                               const std::shared_ptr<const Knowledge>& second) {
  if (first == nullptr || second == nullptr) return first == nullptr ? second : first;
  auto both = std::make_shared<Knowledge>(*first);
  join(*both, *second);
  return both;
}

// What the core knew as it issued an access.
struct Standpoint {
  PipeClock ended;
  uint64_t scalar_looks = 0;                 // how often its scalar unit has read UB
  std::shared_ptr<const Knowledge> awaited;  // by the access's pipe, and not by the whole core; commonly null
  bool has_pipe_waits = false;
};

struct UndefinedBytes {
  Range offsets;
  Origin origin;
};

// The way to what cores share. They take turns in a fixed order, so findings do not depend on the host's threads.
class Turnstile {
 public:
  virtual ~Turnstile() = default;
  // Returns when it is the core's turn.
  virtual void take() = 0;
  // True if the core may read these bytes before its turn, as defined ones that no store of the launch has changed.
  virtual bool reads_ahead(Range addresses) = 0;
  // Runs `action` in the core's turn, in order with its stores; the core may go on meanwhile.
  virtual void defer(std::function<void()> action) = 0;
};

}  // namespace belay::check
