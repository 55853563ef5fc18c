// The findings of one run, and what the user has asked to be done with them.
#pragma once

#include <optional>
#include <vector>

#include "findings/finding_text.h"

namespace belay {

// Whether a comment `belay: ignore RULE, ...` names the finding's rule, on its line or alone on the line above.
bool is_ignored_by_comment(const Finding& finding, SourceLines& sources);

class FindingLog {
 public:
  struct Policy {
    std::vector<Rule> ignored;
    bool raises_warnings = false;  // to errors
  };

  // `sources` must outlive it.
  FindingLog(Policy policy, SourceLines& sources) : policy_(std::move(policy)), sources_(&sources) {}

  // By the policy, or by a comment.
  bool is_turned_off(const Finding& finding) const;

  // True if `findings` has grown: the finding is neither turned off nor a repeat.
  bool add(Finding finding);
  // As `add`, but ahead of the others, as their likely cause.
  void add_first(Finding finding);

  // A run that did not reach its end must not pass because the reason is turned off.
  void account_for_early_end();

  std::vector<Finding> findings;
  std::vector<Finding> turned_off;
  size_t error_count = 0;  // leaves out the warnings that were raised, which stop nothing

 private:
  Policy policy_;
  SourceLines* sources_;
  std::optional<Finding> last_error_if_turned_off_;
};

}  // namespace belay
