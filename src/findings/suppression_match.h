// Which findings an entry of a suppression file stands for, and which entry stands for a finding.
#pragma once

#include "findings/policy.h"

namespace belay {

// The first entry of the policy's files that fits.
std::optional<Excuse> entry_accepting(const Finding& finding, const Policy& policy, SourceLines& sources);

// The narrowest entry for the policy's file to write. Nothing for a rule whose findings a run does not accept.
std::optional<Suppression> draft_for(const Finding& finding, const Policy& policy, SourceLines& sources);

// The code that a run can speak of. Each path is whole, and is a file or a folder.
struct RunScope {
  std::vector<fs::path> run;   // if a finding were there, this run would have met it
  std::vector<fs::path> seen;  // other operators may use it too, so only an entry that is stale counts
};

// Every entry in scope, as if the run had used none. A ledger drops those that it did use.
std::vector<UnusedEntry> entries_within(const RunScope& scope, const Policy& policy, SourceLines& sources);

// A message apart from its numbers, which change with the shape.
std::string gist_of(std::string_view message);

}  // namespace belay
