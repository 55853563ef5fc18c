// A core's stream is its instructions, and the events between them. It is all that the readers know of a kernel.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "isa/instruction.h"
#include "isa/registers.h"

namespace belay::check {
struct Breach;
}

namespace belay::isa {

// What the cores that have come to a meeting pass on to those that wait for them.
struct Signal {
  std::shared_ptr<void> knowledge;  // the checker's
  std::optional<uint32_t> meeting;  // timing's
};

// Bytes on their way into the memory of another core.
struct Parcel {
  Operand place;
  Pipe pipe;
  const char* api;
  SourceLocation where;
  size_t sender;
  std::vector<uint8_t> values;
  std::shared_ptr<const void> history;  // the checker's
};

namespace event {

// ---- Buffers on the chip
struct Extent {
  Space space;
  uint64_t address;
  uint64_t bytes;
  SourceLocation where;
};

struct BufferMade : Extent {};
// The buffer that was just made does not fit. An access to it past `limit_address` makes the breach an error.
struct Overflows : Extent {
  uint64_t limit_address;
  std::shared_ptr<const check::Breach> breach;
};
// A second TPipe hands these bytes out, or has ended. What the first one's buffers held there is lost.
struct HandedOver : Extent {
  bool is_handed_back;
  std::shared_ptr<const check::Breach> breach;
};
// The vector unit keeps data of its own in these bytes, which belong to a buffer.
struct UsedAsScratch : Extent {
  std::shared_ptr<const check::Breach> breach;
};
struct Allocated : Extent {};
struct Freed : Extent {};
// The kernel has a raw pointer to these bytes, and was built without the hooks that would show its use.
struct Exposed : Extent {};
// The buffers so far are gone.
struct BuffersReset {
  bool waits_for_all;
};

// ---- Memory that is reached without an instruction
// The kernel's course depends on these values.
struct LookedAt {
  const Operand& values;
};
// A copy was asked to fill these bytes too, and does not.
struct TailLost {
  const Operand& bytes;
  const char* api;
  SourceLocation where;
};
// The scalar cache's line at `address` is written back; all its lines, if there is no address.
struct WrittenBack {
  std::optional<uint64_t> address;
};

// ---- Order
// A queue takes this flag for one of its tensors.
struct FlagTaken {
  Pipe from;
  Pipe to;
  int64_t id;
  const char* api;
  SourceLocation where;
};
// From now on, some calls are of the C API.
struct CallsInC {};
// The core adds what `pipe` has done to the signal. It has the turn.
struct Arrived {
  Signal& signal;
  Pipe pipe;
  const char* api;
  SourceLocation where;
};
struct Received {
  const Signal& signal;
  const char* api;
  SourceLocation where;
  Pipe pipe = Pipe::kAll;  // that waits for it
};
// The same through memory, by a fence and a later atomic. Nobody waits for it.
struct Fenced : Arrived {};
struct HeardOfFences : Received {};
// The move that the core has just issued goes to another core, and there arrives. Each core has the turn.
struct Posted {
  Parcel& parcel;
};
struct Delivered {
  const Parcel& parcel;
};
// The cores meet in these bytes of global memory. The core has the turn.
struct MeetsIn {
  Region buffer;
  uint64_t offset_bytes;
  uint64_t bytes;
  bool needs_zeros;
  bool holds_zeros;
  const char* api;
  SourceLocation where;
};

// ---- Vector functions, each of which is one instruction of pipe V
struct FunctionBegan {};
struct FunctionEnded {
  const char* api;
  SourceLocation where;
  double cycles;  // at the documented rates
};
// LocalMemBar. Each is a bit for every AccessKind.
struct AccessesOrdered {
  uint8_t earlier_kinds;
  uint8_t later_kinds;
};
// Some lanes of a register are undefined, as `story` says or because `value` is outside `domain`. They get `mark`.
struct LanesUndefined {
  Mark& mark;
  const char* api;
  SourceLocation where;
  const Story* story;
  const Domain* domain = nullptr;
  float value = 0;
};
// Bytes of UB that an unaligned store has held back, and that never get there because of `reason`.
struct StoreLost {
  uint64_t address;
  uint64_t bytes;
  const char* api;
  SourceLocation where;
  const char* reason;
};
// Lanes with this mark decide where data goes. `use` follows the call's name.
struct LanesSteer {
  Mark mark;
  const char* api;
  SourceLocation where;
  const char* use;
};

// ---- The core
// Scalar work of Matmul or the convolution. From a request to its reply, a vector core has its cube core's pipes.
struct LibraryWork {
  enum class Kind : uint8_t { kSetup, kNormStep, kMdlStep, kCopy, kRequest, kReply };
  Kind kind;
  const char* api;
  SourceLocation where;
  bool has_constant_tiling = false;
};
// From now on.
struct Saturation : isa::Saturation {};
// The kernel has returned.
struct Returned {};
// The last event, also of a core that was stopped. The core has the turn.
struct Ended {};

}  // namespace event

using Event =
    std::variant<event::BufferMade, event::Overflows, event::HandedOver, event::UsedAsScratch, event::Allocated,
                 event::Freed, event::Exposed, event::BuffersReset, event::LookedAt, event::TailLost,
                 event::WrittenBack, event::FlagTaken, event::CallsInC, event::Arrived, event::Received, event::Fenced,
                 event::HeardOfFences, event::Posted, event::Delivered, event::MeetsIn, event::FunctionBegan,
                 event::FunctionEnded, event::AccessesOrdered, event::LanesUndefined, event::LanesSteer,
                 event::StoreLost, event::LibraryWork, event::Saturation, event::Returned, event::Ended>;

// What becomes of an instruction once a reader has seen it.
enum class Course : uint8_t {
  kGoOn,
  kSkip,  // the later readers need not see it
  kStop,  // going on is meaningless, so the run ends
};

// What a reader must see of a line's further scalar accesses to some bytes, after it has seen one in that buffer.
enum class Need : uint8_t {
  kCount,      // later, how many there were
  kAddresses,  // later, which bytes they touched
  kEach,       // each one, as it comes
};

class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  virtual ~Reader() = default;

  virtual Course read(const Instruction& instruction) = 0;
  virtual Course read(RegisterAccess& access) = 0;
  // The answer holds until the reader sees anything but a scalar access.
  virtual Need need_of(const Instruction& accesses) = 0;
  // Every reader sees every event. False if the run should end.
  virtual bool observe(const Event& event) = 0;
};

}  // namespace belay::isa
