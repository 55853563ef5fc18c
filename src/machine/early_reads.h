// What a core has read of a program's memory ahead of its first turn.
//
// Nothing says which of a program's allocations are inputs. So a core guesses that one is, until the launch writes it.
// The guess is tested when the turn comes. Until then the core has changed nothing, so it can still start again.
#pragma once

#include <vector>

#include "machine/chip.h"

namespace belay::machine {

class EarlyReads {
 public:
  explicit EarlyReads(Chip& chip) : chip_(chip), is_open_(chip.may_restart_cores) {}

  // Notes the read, or returns false if it has to wait for the turn.
  bool admit(const Binding& binding, check::Range offsets);
  // The core holds back a store, which its later reads must see.
  void note_held_store(const Binding& binding);
  bool empty() const { return uses_.empty(); }

  // In the turn. False if the reads could have given other bytes now, or undefined ones. None is admitted afterwards.
  bool settle();

 private:
  struct Use {
    const Binding* binding;
    check::Range read{UINT64_MAX, 0};  // gaps included
    bool has_held_store = false;
  };

  bool covers(const Binding& binding) const { return is_open_ && binding.role == isa::Role::kAllocation; }
  Use& use_of(const Binding& binding);

  Chip& chip_;
  bool is_open_;
  std::vector<Use> uses_;
};

}  // namespace belay::machine
