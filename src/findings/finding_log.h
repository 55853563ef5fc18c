// The findings of one run, after the user's policy has had its say.
#pragma once

#include <optional>
#include <vector>

#include "findings/policy.h"

namespace belay {

class FindingLog {
 public:
  // `sources` must outlive it.
  FindingLog(Policy chosen, SourceLines& sources) : policy(std::move(chosen)), sources_(&sources) {}

  bool is_turned_off(const Finding& finding) const { return policy.excuse_for(finding, *sources_).has_value(); }

  // The finding as it is to be shown. Nothing if it is turned off, and then the ledger has it.
  std::optional<Finding> weigh(Finding finding);
  // Takes a finding that has been weighed. False if it only repeats one.
  bool record(Finding finding);

  // Both at once.
  bool add(Finding finding);
  // As `add`, but ahead of the others, as their likely cause.
  void add_first(Finding finding);

  // A run that did not reach its end must not pass because the reason is turned off or lowered.
  void account_for_early_end();
  // The last error, if it was turned off or lowered, with a note that the run cannot go on. It leaves the ledger.
  std::optional<Finding> take_waived_error();

  Policy policy;
  std::vector<Finding> findings;
  Ledger ledger;
  size_t error_count = 0;  // leaves out the warnings that were raised, which stop nothing

 private:
  SourceLines* sources_;
  std::optional<Finding> last_error_if_waived_;
};

}  // namespace belay
