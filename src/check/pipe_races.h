// Races between the pipes of one core, in its own memories. It also plays the compiler's auto-sync.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "check/access_log.h"
#include "check/context.h"
#include "check/flags.h"
#include "check/sites.h"
#include "isa/instruction.h"
#include "isa/memory.h"

namespace belay::check {

class PipeRaces {
 public:
  PipeRaces(Context& context, const Flags& flags) : context_(context), flags_(flags) {}

  void read(const isa::Instruction& instruction);
  // Whether auto-sync covers the whole kernel, so that what it orders needs no look.
  bool trusts_compiler() const { return context_.auto_sync && !context_.not_inline_function && !has_c_calls_; }
  void doubt_compiler();
  // Another core's write, which has waited for as much of this core's work as `ended` says.
  void take_in(const isa::Instruction& write, const PipeClock& ended);
  // A write to bytes of UB that belong to another buffer. Whatever races with it has live data there.
  void note_stray_write(Range bytes, isa::Pipe pipe, const BreachPtr& breach);
  // Whether a scalar access to these bytes, inside their buffer, would be a race.
  bool would_race(const isa::Operand& operand, bool writes);

  // Whether the vector pipe may read, or write, all of these bytes of UB. The caller may then log that by itself.
  [[gnu::always_inline]] bool is_clear_for_vector(Range bytes, bool writes) const {
    const PipeClock& ended = context_.clocks.known_to(isa::Pipe::kVector);
    for (const auto& [log, pipe] : vector_rivals_[writes ? 1 : 0]) {
      if (log->latest() > ended.ticks[pipe] && log->has(bytes, ended.ticks[pipe])) return false;
    }
    return true;
  }
  Stamp stamp_of(const isa::Instruction& instruction) { return {context_.clocks.now(), sites_.number_of(instruction)}; }
  Stamp stamp_of(const char* api, SourceLocation where) {
    return {context_.clocks.now(), sites_.number_of(api, where, false)};
  }
  const Site& site(uint32_t number) const { return sites_[number]; }
  // Those of the copying pipes into these bytes of UB, which the vector pipe has not waited for.
  void for_each_store_in_flight(Range bytes, const std::function<void(Range, isa::Pipe, const Site&)>& visit) const;
  AccessLog& log_of(isa::Space space, isa::Pipe pipe, bool writes) {
    AccessLog* log = logs_of(space)[index_of(pipe)][writes ? 1 : 0].get();
    return log != nullptr ? *log : make_log(space, pipe, writes);
  }

 private:
  // By pipe, then reads and writes; made when first used.
  using Logs = std::array<std::array<std::unique_ptr<AccessLog>, 2>, kPipes.size()>;

  // When a pipe last read or wrote a buffer in global memory.
  struct GlobalUse {
    uint64_t buffer;
    isa::Pipe pipe;
    bool writes;
    Tick tick;
  };

  // The flag that a race lacks. Later races that it would have prevented are the same fault.
  struct MissingFlag {
    SourceLocation where;
    isa::Pipe from;
    isa::Pipe to;
    Severity severity;
    PipeClock signal;
  };

  bool is_vector_in_order() const { return vector_keeps_order_ || trusts_compiler(); }
  Logs& logs_of(isa::Space space) { return space == isa::Space::kUnified ? unified_ : cube_[space]; }
  AccessLog& make_log(isa::Space space, isa::Pipe pipe, bool writes);
  void check(const isa::Instruction& instruction, const isa::Operand& operand, bool writes, const PipeClock& ended);
  void check_stray_writes(const isa::Instruction& instruction, const isa::Operand& dst);
  SourceLocation first_of_fault(MissingFlag lacking, Tick earlier);
  void judge(const isa::Instruction& instruction, const isa::Operand& operand, bool writes,
             const AccessLog::Found& found, isa::Pipe earlier_pipe, bool earlier_writes);
  void judge_auto_sync(const isa::Instruction& instruction, const Site& earlier, isa::Pipe earlier_pipe);
  void record(const isa::Instruction& instruction, const isa::Operand& operand, bool writes);
  void sync_scalar(const isa::Operand& operand, bool writes);

  Context& context_;
  const Flags& flags_;
  const bool vector_keeps_order_ = context_.soc.has(arch::kVectorKeepsOrder);
  bool has_c_calls_ = false;
  std::array<bool, kPipes.size()> is_other_cores_{};  // the pipe stands for that of another core
  Sites sites_{context_.not_inline_function};
  Logs unified_;
  isa::PerCubeMemory<Logs> cube_{};
  // The logs of UB that a read by the vector pipe may race with, and those that a write may; with their pipes.
  std::array<std::vector<std::pair<const AccessLog*, size_t>>, 2> vector_rivals_;
  std::vector<GlobalUse> global_uses_;
  std::vector<MissingFlag> missing_flags_;
  // For each pipe. Their stamps number the breaches.
  std::array<std::unique_ptr<AccessLog>, kPipes.size()> stray_writes_;
  std::vector<BreachPtr> stray_breaches_;
};

}  // namespace belay::check
