// The reader that holds one core's instructions to the chip's rules.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "check/bounds.h"
#include "check/definedness.h"
#include "check/flags.h"
#include "check/global_access.h"
#include "check/pipe_races.h"

namespace belay::check {

class GlobalMemory;

class Checker {
 public:
  struct Setting {
    const arch::Soc& soc;
    Level level;
    bool auto_sync;
    size_t core;
    LocalValues values;
    GlobalMemory& global;
    Turnstile& turn;
  };

  Checker(const Setting& setting, Reporter& reporter);

  // False if the instruction cannot be executed, so that going on is meaningless.
  bool read(const isa::Instruction& instruction);

  // What the instructions do not show.
  void note_ub_overcommitted() { bounds_.note_ub_overcommitted(); }
  void note_buffer(const LocalBuffer& buffer) { context_.buffers.add(buffer); }
  void note_allocated(isa::Space space, Range bytes);
  void note_freed(isa::Space space, Range bytes, SourceLocation where);
  void note_buffers_reset() { freed_.clear(); }
  // The kernel has a raw pointer or a reference to these bytes.
  void note_exposed(isa::Space space, Range bytes);
  void note_element_referenced(const isa::Operand& element);
  // A copy was asked to fill these bytes too, and does not.
  void note_lost_tail(const isa::Operand& lost, const char* api, SourceLocation where);
  // The line at `address`, or all of the scalar cache.
  void note_cache_flush(std::optional<uint64_t> address);

  // Signals between cores. A sender has the turn, and passes on what `pipe` has done or waited for.
  void release(isa::Pipe pipe, Knowledge& signal);
  void acquire(std::shared_ptr<const Knowledge> signal);

  const SourceLocation* flag_raised_at(isa::Pipe from, isa::Pipe to, int64_t id) const {
    return flags_.raised_at(from, to, id);
  }

  // The core has returned from the kernel.
  void finish();

 private:
  struct Freed {
    isa::Space space;
    Range bytes;
    SourceLocation where;
  };

  bool is_on() const { return context_.level != Level::kOff; }
  void check_not_freed(const isa::Instruction& instruction, const isa::Operand& operand);
  GlobalAccess access_of(const isa::Instruction& instruction, const isa::Operand& operand, bool writes) const;
  Standpoint standpoint_of(isa::Pipe pipe);
  void load(const isa::Instruction& instruction, const isa::Operand& src);
  void store(const isa::Instruction& instruction, const isa::Operand& dst);

  Context context_;
  size_t core_;
  GlobalMemory& global_;
  Turnstile& turn_;
  Bounds bounds_{context_};
  Flags flags_{context_};
  PipeRaces races_{context_};
  Definedness definedness_;
  std::vector<Freed> freed_;
  Taints taints_;  // of the instruction's operand in global memory
  uint64_t scalar_looks_ = 0;
};

}  // namespace belay::check
