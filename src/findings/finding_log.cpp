#include "findings/finding_log.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace belay {
namespace {

bool names_rule(std::string_view line, std::string_view rule) {
  constexpr std::string_view kMark = "belay:";
  constexpr std::string_view kVerb = "ignore";
  const std::string text = lower_case(line);
  const size_t mark = text.find(kMark, std::min(text.find("//"), text.find("/*")));
  if (mark == std::string::npos) return false;
  std::string_view rest = trim(std::string_view(text).substr(mark + kMark.size()));
  if (!rest.starts_with(kVerb)) return false;
  // The list ends at the first name that no comma follows; a reason may come after it.
  for (rest = trim(rest.substr(kVerb.size()));; rest = trim(rest.substr(1))) {
    const std::string_view name = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
    if (name == rule) return true;
    rest = trim(rest.substr(name.size()));
    if (!rest.starts_with(',')) return false;
  }
}

}  // namespace

bool is_ignored_by_comment(const Finding& finding, SourceLines& sources) {
  const std::string_view above = sources.line(finding.file, finding.line - 1);
  return names_rule(sources.line(finding.file, finding.line), name_of(finding.rule)) ||
         ((above.starts_with("//") || above.starts_with("/*")) && names_rule(above, name_of(finding.rule)));
}

bool FindingLog::is_turned_off(const Finding& finding) const {
  return std::ranges::count(policy_.ignored, finding.rule) != 0 || is_ignored_by_comment(finding, *sources_);
}

bool FindingLog::add(Finding finding) {
  const bool is_error = finding.severity == Severity::kError;
  if (is_error) last_error_if_turned_off_.reset();
  if (is_turned_off(finding)) {
    if (is_error) last_error_if_turned_off_ = finding;
    merge(turned_off, std::move(finding));
    return false;
  }
  if (is_error) ++error_count;
  if (policy_.raises_warnings) finding.severity = Severity::kError;
  const size_t count_before = findings.size();
  merge(findings, std::move(finding));
  return findings.size() != count_before;
}

void FindingLog::add_first(Finding finding) {
  if (add(std::move(finding))) std::ranges::rotate(findings, findings.end() - 1);
}

void FindingLog::account_for_early_end() {
  if (!last_error_if_turned_off_ || error_count != 0) return;
  Finding& finding = findings.emplace_back(*std::exchange(last_error_if_turned_off_, std::nullopt));
  finding.notes.push_back({.message = "this is turned off, but the run cannot go on past it"});
  std::erase_if(turned_off, [&](const Finding& other) { return other.message == finding.message; });
}

}  // namespace belay
