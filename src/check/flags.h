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
  // The fault that it would be if no wait came for a flag that covers `from`'s work at `tick`; empty if none is set.
  std::string unawaited(isa::Pipe from, isa::Pipe to, Tick tick) const;

 private:
  using Key = std::tuple<isa::Pipe, isa::Pipe, int64_t>;

  struct Flag {
    int64_t sets_minus_waits = 0;
    PipeClock clock;  // of the latest set
    SourceLocation set_at;
    // While it is set twice: the second set, which holds its pipe until the wait for the first.
    BreachPtr second_set;
    PipeClock first_clock;
    // Of the first wait that no set has met. The set may be issued later, since only the waiting pipe stands still.
    SourceLocation wait_at;
    Tick wait_tick = 0;
  };

  Flag& flag_of(const isa::Instruction& instruction, const Key& key);
  void check_not_blocked(const isa::Instruction& instruction);
  void set(const isa::Instruction& instruction);
  void wait(const isa::Instruction& instruction);

  Context& context_;
  std::map<Key, Flag> flags_;
  size_t set_twice_count_ = 0;
  std::unordered_map<uint64_t, PipeClock> slot_signals_;
};

}  // namespace belay::check
