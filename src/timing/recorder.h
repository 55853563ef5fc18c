// The reader that keeps one core's stream for timing.
#pragma once

#include <unordered_map>

#include "isa/stream.h"
#include "timing/packed_trace.h"
#include "timing/recording.h"

namespace belay::timing {

class Recorder final : public isa::Reader {
 public:
  // The kernel adds to `code_blocks` as it runs.
  Recorder(Recording& recording, size_t core, bool auto_sync, uint64_t& code_blocks)
      : recording_(recording), core_(core), auto_sync_(auto_sync), code_blocks_(code_blocks = 0) {}

  // A timing-only run skips what it need not compute, and stops once it lacks a value.
  isa::Course read(const isa::Instruction& instruction) override;
  isa::Course read(isa::RegisterAccess& access) override;
  isa::Need need_of(const isa::Instruction& accesses) override;
  bool observe(const isa::Event& event) override;

 private:
  void on(const isa::event::BufferMade& buffer) { buffer_at(buffer.space, buffer.address, buffer.bytes, buffer.where); }
  void on(const isa::event::Exposed& tensor);
  void on(const isa::event::LookedAt& look) { recording_.look_at(Places::of(look.values)); }
  void on(const isa::event::Arrived& arrival);
  void on(const isa::event::Received& receipt);
  void on(const isa::event::LibraryWork& work);
  void on(const isa::event::FunctionBegan& function);
  void on(const isa::event::FunctionEnded& function);
  void on(const isa::event::Ended& event);
  void on(const auto& /*of_no_concern*/) {}

  // Accesses of one line with nothing but other scalar accesses between them.
  struct ScalarRun {
    const char* api;
    SourceLocation where;
    bool misses;
    uint64_t count;
  };

  struct Furthest {
    isa::Region buffer;
    uint64_t end_bytes;
    const char* api;
    SourceLocation where;
  };

  template <typename Describe>
  const Operation& add_step(uint64_t fingerprint, Describe describe);
  void pack();
  void add_simple_step(const Operation& operation);
  // Whether the instruction must be executed as well.
  bool record(const isa::Instruction& instruction);
  bool must_wait(isa::Pipe pipe, const Places& place, bool stores) const;
  void read_scalar_access(const isa::Instruction& instruction);
  // `next` is the line that the kernel has come to.
  void end_scalar_runs(SourceLocation next);
  void note_reaches(const isa::Instruction& instruction);
  void note_uses(const isa::Instruction& instruction);
  void note_use(const isa::Operand& operand, SourceLocation where);
  void add_to_function(const isa::Operand& memory, bool stores, SourceLocation where);
  LocalBuffer& buffer_at(isa::Space space, uint64_t address, uint64_t bytes, SourceLocation where);

  Recording& recording_;
  size_t core_;
  bool auto_sync_;
  uint64_t& code_blocks_;  // since the last step
  CoreRecord record_;
  std::unordered_map<uint64_t, uint32_t> indices_;
  PackedTrace earlier_;  // what came before the record's trace
  int64_t counted_bytes_ = 0;

  Operation function_;  // the vector function in hand
  uint64_t code_blocks_before_function_ = 0;
  std::vector<Furthest> furthest_;
  std::vector<ScalarRun> scalar_runs_;
  std::vector<uint64_t> cached_lines_;
  // What each pipe has used since the scalar pipe last waited for it.
  std::array<Places, isa::kPipes.size()> reading_{};
  std::array<Places, isa::kPipes.size()> writing_{};
};

}  // namespace belay::timing
