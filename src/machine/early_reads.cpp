#include "machine/early_reads.h"

#include <algorithm>

namespace belay::machine {

EarlyReads::Use& EarlyReads::use_of(const Binding& binding) {
  const auto known = std::ranges::find(uses_, &binding, &Use::binding);
  return known != uses_.end() ? *known : uses_.emplace_back(Use{&binding});
}

bool EarlyReads::admit(const Binding& binding, check::Range offsets) {
  if (!covers(binding) || !chip_.may_be_input(binding)) return false;
  Use& use = use_of(binding);
  if (use.has_held_store) return false;
  use.read = {std::min(use.read.begin, offsets.begin), std::max(use.read.end, offsets.end)};
  return true;
}

void EarlyReads::note_held_store(const Binding& binding) {
  if (covers(binding)) use_of(binding).has_held_store = true;
}

bool EarlyReads::settle() {
  is_open_ = false;
  const bool hold = std::ranges::all_of(uses_, [&](const Use& use) {
    if (use.read.empty()) return true;
    check::Contents* contents = use.binding->contents;
    // The checker took the bytes to be defined.
    if (chip_.may_be_input(*use.binding) && contents != nullptr && !contents->undefined_in(use.read).empty())
      chip_.rule_out_as_input(*use.binding);
    return chip_.may_be_input(*use.binding);
  });
  uses_.clear();
  return hold;
}

}  // namespace belay::machine
