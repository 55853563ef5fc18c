// The reader that keeps one core's instruction stream for timing.
#pragma once

#include <unordered_map>

#include "isa/instruction.h"
#include "timing/packed_trace.h"
#include "timing/recording.h"

namespace belay::timing {

class Recorder {
 public:
  Recorder(Recording& recording, size_t core, bool auto_sync);

  // Whether the instruction must be executed as well.
  bool read(const isa::Instruction& instruction);

  // What the stream does not show.
  void note(Action action, const char* api, SourceLocation where, bool has_constant_tiling = false);
  void note_meeting(Action action, uint32_t meeting, isa::Pipe pipe, const char* api, SourceLocation where);
  void note_buffer(isa::Space space, uint64_t address, uint64_t bytes, SourceLocation where);

  // Needs the turn.
  void finish();

 private:
  // Accesses of one line with nothing but other scalar accesses between them.
  struct ScalarRun {
    const char* api;
    SourceLocation where;
    bool misses;
    uint64_t count;
  };

  template <typename Describe>
  const Operation& add_step(uint64_t fingerprint, Describe describe);
  void pack();
  void add_simple_step(const Operation& operation);
  void read_scalar_access(const isa::Instruction& instruction);
  void end_scalar_runs();
  void note_uses(const isa::Instruction& instruction);
  LocalBuffer& buffer_at(isa::Space space, uint64_t address, uint64_t bytes, SourceLocation where);

  Recording& recording_;
  size_t core_;
  bool auto_sync_;
  CoreRecord record_;
  std::unordered_map<uint64_t, uint32_t> indices_;
  PackedTrace earlier_;  // what came before the record's trace
  int64_t counted_bytes_ = 0;

  std::vector<ScalarRun> scalar_runs_;
  std::vector<uint64_t> cached_lines_;
  // What each pipe has used since the scalar pipe last waited for it.
  std::array<Places, isa::kPipes.size()> reading_{};
  std::array<Places, isa::kPipes.size()> writing_{};
};

}  // namespace belay::timing
