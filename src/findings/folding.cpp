#include "findings/folding.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace belay {
namespace {

void absorb(Finding& cause, const Finding& other) {
  const char* lead = other.rule == cause.rule ? "the same fault" : "as a result";
  const std::string rule = other.rule == cause.rule ? "" : fmt::format(" [{}]", name_of(other.rule));
  cause.notes.push_back({fmt::format("{}: {}{}", lead, other.message, rule), other.file, other.line,
                         other.core == cause.core ? "" : other.core, other.rule});
  std::ranges::copy_if(other.notes, std::back_inserter(cause.notes),
                       [](const Note& note) { return note.rule.has_value(); });
  cause.damage.insert(cause.damage.end(), other.damage.begin(), other.damage.end());
}

bool is_repeat(const Finding& finding, const Finding& other) {
  return !finding.fault.empty() && other.rule == finding.rule && other.fault == finding.fault;
}

// More wrong elements than the cause can account for point to a second fault.
bool covers(const Damage& damage, const Finding& effect) {
  if (effect.tensor.empty() || (!damage.tensor.empty() && damage.tensor != effect.tensor)) return false;
  if (effect.rule == rule::kOutputMismatch) return !effect.damage.empty() && effect.damage[0].bytes <= damage.bytes;
  return damage.leaves_gaps && (effect.rule == rule::kOutputUnwritten || effect.rule == rule::kUninitializedUse);
}

bool explains(const Finding& cause, const Finding& effect) {
  if (&cause == &effect || cause.severity < effect.severity || cause.rule == rule::kOutputMismatch) return false;
  if (is_repeat(effect, cause)) return &cause < &effect || cause.severity > effect.severity;
  if (!effect.follows.empty() && effect.follows == cause.fault) return true;
  return cause.severity == Severity::kError &&
         std::ranges::any_of(cause.damage, [&](const Damage& damage) { return covers(damage, effect); });
}

}  // namespace

void fold_repeats(std::vector<Finding>& findings) {
  std::vector<Finding> merged;
  for (Finding& finding : std::exchange(findings, {})) merge(merged, std::move(finding));
  for (Finding& finding : merged) {
    const auto first = std::ranges::find_if(
        findings, [&](const Finding& other) { return is_repeat(finding, other) && other.tensor == finding.tensor; });
    if (first == findings.end()) {
      findings.push_back(std::move(finding));
      continue;
    }
    if (finding.severity > first->severity) std::swap(finding, *first);
    absorb(*first, finding);
  }
}

void fold_consequences(std::vector<Finding>& findings) {
  for (auto effect = findings.begin(); effect != findings.end();) {
    const auto cause = std::ranges::find_if(findings, [&](const Finding& other) { return explains(other, *effect); });
    if (cause == findings.end()) {
      ++effect;
      continue;
    }
    absorb(*cause, *effect);
    for (Finding& other : findings) {
      if (!other.follows.empty() && other.follows == effect->fault) other.follows = cause->fault;
    }
    effect = findings.erase(effect);
  }
}

bool involves(const Finding& finding, Rule rule) {
  return finding.rule == rule || std::ranges::count(finding.notes, rule, &Note::rule) != 0;
}

}  // namespace belay
