#include "findings/finding_log.h"

#include <algorithm>
#include <utility>

#include "findings/suppression_match.h"

namespace belay {

std::optional<Finding> FindingLog::weigh(Finding finding) {
  std::optional<Excuse> excuse = policy.excuse_for(finding, *sources_);
  std::optional<Finding> shown = excuse ? std::nullopt : std::optional(policy.graded(finding));
  if (finding.severity == Severity::kError) {
    last_error_if_waived_.reset();
    if (shown && shown->severity == Severity::kError) {
      ++error_count;
    } else {
      last_error_if_waived_.emplace(finding).notes.push_back(
          {fmt::format("this is {}, but the run cannot go on past it", shown ? "lowered" : "turned off")});
    }
  }
  if (excuse) {
    ledger.add(Suppressed{std::move(finding), std::move(*excuse)});
  } else if (!policy.file_to_write.empty()) {
    std::optional<Suppression> draft = draft_for(finding, policy, *sources_);
    draft ? ledger.add(std::move(*draft)) : void(ledger.undrafted.insert(finding.rule));
  }
  return shown;
}

bool FindingLog::record(Finding finding) { return merge(findings, std::move(finding)); }

bool FindingLog::add(Finding finding) {
  std::optional<Finding> shown = weigh(std::move(finding));
  return shown && record(std::move(*shown));
}

void FindingLog::add_first(Finding finding) {
  const size_t count_before = findings.size();
  add(std::move(finding));
  if (findings.size() != count_before) std::ranges::rotate(findings, findings.end() - 1);
}

void FindingLog::account_for_early_end() {
  if (error_count != 0) return;
  if (std::optional<Finding> cause = take_waived_error()) record(std::move(*cause));
}

std::optional<Finding> FindingLog::take_waived_error() {
  std::optional<Finding> cause = std::exchange(last_error_if_waived_, std::nullopt);
  std::erase_if(ledger.suppressed, [&](const Suppressed& other) {
    const Finding& finding = other.finding;
    return cause && finding.rule == cause->rule && finding.file == cause->file && finding.line == cause->line;
  });
  return cause;
}

}  // namespace belay
