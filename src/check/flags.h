// Barriers, flags and the queues' signals: they advance the pipes' clocks, and flags must come in pairs.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <unordered_map>

#include "check/context.h"
#include "isa/stream.h"

namespace belay::check {

class Flags {
 public:
  explicit Flags(Context& context) : context_(context) {}

  void read(const isa::Instruction& instruction);
  void check_not_set(const isa::event::FlagTaken& flag);
  void finish();

 private:
  using Key = std::tuple<isa::Pipe, isa::Pipe, int64_t>;

  struct Flag {
    int64_t sets_minus_waits = 0;
    PipeClock clock;  // of the latest set
    SourceLocation set_at;
    // Of the first wait that no set has met. The set may be issued later, since only the waiting pipe stands still.
    SourceLocation wait_at;
    Tick wait_tick = 0;
  };

  Flag& flag_of(const isa::Instruction& instruction, const Key& key);
  void set(const isa::Instruction& instruction);
  void wait(const isa::Instruction& instruction);

  Context& context_;
  std::map<Key, Flag> flags_;
  std::unordered_map<uint64_t, PipeClock> slot_signals_;
};

}  // namespace belay::check
