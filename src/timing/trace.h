// What each core of a launch did, in terms that need no rates: it can be replayed under any.
#pragma once

#include <cstdint>
#include <vector>

#include "arch/soc.h"
#include "belay/abi/source_location.h"
#include "cost/rates.h"
#include "isa/pipe.h"
#include "timing/places.h"

namespace belay::timing {

constexpr uint64_t kLineBytes = cost::kLineBytes;

enum class Action : uint8_t {
  // Transfers to and from global memory. Each has an Access.
  kLoadToUb,
  kLoadToCube,
  kStore,
  kWriteOut,
  // Other work of a pipe.
  kVector,
  kFunction,
  kProduct,
  kLoadL0A,
  kLoadL0B,
  kLoadTable,
  kMoveOnChip,
  // Work of the scalar pipe alone.
  kScalarAccess,
  kScalarMiss,
  kScalarCode,
  kMatmulSetup,
  kNormStep,
  kMdlStep,
  kMatmulCopy,
  // Order within a core.
  kSignal,
  kWait,
  kBarrier,
  kDrain,  // the scalar pipe waits for `pipe`
  // Order between cores. The first two each have a meeting; between the others, a vector core has its cube core's
  // pipes.
  kArrive,
  kAwait,
  kRequest,
  kReply,
};

constexpr bool is_transfer(Action action) { return action <= Action::kWriteOut; }
constexpr bool is_load(Action action) { return action <= Action::kLoadToCube; }
constexpr bool has_meeting(Action action) { return action == Action::kArrive || action == Action::kAwait; }
constexpr bool is_work(Action action) { return action <= Action::kMatmulCopy; }

enum class Signalling : uint8_t { kFlag, kQueue, kLibrary };

// A transfer's side in global memory.
struct Rows {
  uint64_t count = 0;
  uint64_t bytes = 0;  // of each
  uint64_t pitch_bytes = 0;
  uint64_t alignment_bytes = kLineBytes;
  isa::Role role = isa::Role::kInput;
  bool bypasses_l2 = false;
  bool is_staggered = false;  // cores take the same loads in different orders

  uint64_t total_bytes() const { return count * bytes; }
};

// What all the executions of one call with the same sizes have in common.
struct Operation {
  Action action = Action::kBarrier;
  isa::Pipe pipe = isa::Pipe::kScalar;
  const char* api = "";
  SourceLocation where;

  // Cycles at the documented rate for kVector and kFunction, multiplications of halves for kProduct, accesses or blocks
  // of code for the scalar pipe's, and otherwise bytes.
  double amount = 0;
  double conflict_amount = 0;  // what UB's banks add to it
  uint32_t instructions = 1;   // the high-level API's stand for several
  bool is_guessed = false;     // the chip's instructions are not documented
  bool has_constant_tiling = false;
  Rows rows;

  uint8_t l1_banks = 0;  // one bit for each that it uses
  uint8_t unit_flag = 0;
  uint64_t l0c_address = 0;

  Signalling signalling = Signalling::kFlag;
  isa::Pipe other_pipe = isa::Pipe::kAll;
  int64_t event = 0;
  uint32_t slot = 0;                // the same for a signal and its wait
  bool awaits_only_buffer = false;  // a producer waits for the one buffer that it has

  Places reads;
  Places writes;
  uint64_t executions = 0;  // on all cores
};

// One execution of a transfer.
struct Access {
  uint64_t address = 0;
  float missed_bytes = 0;  // that it waits for HBM to bring
  // What it asks of HBM; cores that load the same rows together divide these.
  float fetched_bytes = 0;
  float written_back_bytes = 0;
  float crowding = 0;  // 1 - 1 / the number of those cores
};

struct CoreTrace {
  void append(CoreTrace later);

  std::vector<uint32_t> steps;  // indices of operations, in program order
  std::vector<Access> accesses;
  std::vector<uint32_t> meetings;
};

// A buffer that some core has on the chip.
struct LocalBuffer {
  isa::Space space = isa::Space::kNone;
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t used_bytes = 0;  // up to the furthest that an instruction reached
  SourceLocation where;     // of its InitBuffer, or else of its first use
};

// How a launch lies on the chip. A place is one physical core; blocks beyond those resident follow earlier ones there.
struct Layout {
  const arch::Soc* soc = nullptr;
  uint32_t cube_cores_per_block = 0;
  uint32_t vector_cores_per_block = 1;
  uint32_t blocks = 1;
  uint32_t resident_blocks = 1;

  size_t cores_per_block() const { return cube_cores_per_block + vector_cores_per_block; }
  size_t place_count() const { return std::min(blocks, resident_blocks) * cores_per_block(); }
  bool is_cube(size_t place) const { return place % cores_per_block() < cube_cores_per_block; }
  bool is_mixed() const { return cube_cores_per_block != 0 && vector_cores_per_block != 0; }
};

struct Trace {
  Layout layout;
  std::vector<Operation> operations;
  std::vector<CoreTrace> places;
  uint32_t slot_count = 0;
  std::vector<uint32_t> meeting_arrivals;  // how many cores come to each
  std::vector<LocalBuffer> buffers;
};

}  // namespace belay::timing
