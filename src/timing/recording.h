// Gathers the traces of one launch's cores, and in a timing-only run decides what has to be computed.
#pragma once

#include <atomic>
#include <map>
#include <tuple>
#include <unordered_map>

#include "base/result.h"
#include "timing/trace.h"

namespace belay::timing {

// Four bytes each, and more for transfers.
constexpr uint64_t kMaxSteps = uint64_t{1} << 28;
// What the running cores may hold together. Only steps that form no loop take much.
constexpr int64_t kMaxHeldBytes = int64_t{256} << 20;

// The furthest that a kernel gets into a buffer of global memory.
struct Reach {
  std::string buffer;
  uint64_t buffer_bytes = 0;
  uint64_t end_bytes = 0;
  std::string api;
  std::string file;
  int line = 0;

  double share() const { return static_cast<double>(end_bytes) / static_cast<double>(buffer_bytes); }
};

// One core's part, with operations of its own.
struct CoreRecord {
  CoreTrace trace;
  std::vector<Operation> operations;
  std::vector<uint64_t> fingerprints;
  std::vector<LocalBuffer> buffers;
};

class Recording {
 public:
  // An instruction that writes none of the `computed` places is timed and not executed.
  explicit Recording(Places computed = Places::everything()) : computed_(computed) {}

  void begin(const Layout& layout) { trace_.layout = layout; }
  const Layout& layout() const { return trace_.layout; }

  // ---- For any core at any time.
  bool notes_reaches = false;
  const Places& computed() const { return computed_; }
  bool skips_work() const { return computed_ != Places::everything(); }
  // The kernel's course depends on these places. Safe in a signal handler.
  void look_at(const Places& places);
  // If so, the run is worthless, and should stop.
  bool lacks_values() const { return lacks_values_.load(std::memory_order_relaxed); }
  // A core has made more steps, and holds more or fewer bytes. False once there has been too much to keep.
  bool count(uint64_t steps, int64_t bytes);

  // ---- For the core that has the turn.
  uint32_t new_meeting() { return meeting_count_++; }
  void add(size_t core, CoreRecord record);
  void add(const Reach& reach);

  // ---- After the launch.
  void note_completion() { is_complete_ = true; }
  // False if the launch was stopped.
  bool is_complete() const { return is_complete_; }
  // What a further run must compute: what was looked at, and all that flows into it.
  Places wanted() const;
  Result<Trace> finish() &&;
  const std::vector<Reach>& reaches() const { return reaches_; }

 private:
  uint32_t index_of(uint64_t fingerprint, const Operation& operation);
  void find_lone_flags();

  Places computed_;
  std::atomic<uint64_t> looked_at_local_ = 0;
  std::atomic<uint64_t> looked_at_global_ = 0;
  std::atomic<bool> lacks_values_ = false;
  std::atomic<uint64_t> step_count_ = 0;
  std::atomic<int64_t> held_bytes_ = 0;
  std::atomic<bool> is_too_long_ = false;

  uint32_t meeting_count_ = 0;
  bool is_complete_ = false;
  Trace trace_;
  std::vector<Reach> reaches_;
  std::map<size_t, CoreTrace> cores_;
  std::unordered_map<uint64_t, uint32_t> operation_indices_;
  std::map<std::tuple<Signalling, isa::Pipe, isa::Pipe, int64_t>, uint32_t> slots_;
  std::map<std::tuple<isa::Space, uint64_t, uint64_t>, LocalBuffer> buffers_;
};

}  // namespace belay::timing
