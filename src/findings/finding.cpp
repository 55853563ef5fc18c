#include "findings/finding.h"

#include <fmt/format.h>

#include <algorithm>

namespace belay {

Note Note::at(SourceLocation where, std::string message, std::string core) {
  return {std::move(message), where.file, where.line, std::move(core)};
}

Finding Finding::at(SourceLocation where, Rule rule, Severity severity, std::string message) {
  return {.rule = rule, .severity = severity, .message = std::move(message), .file = where.file, .line = where.line};
}

std::string fault_at(Rule rule, SourceLocation where) {
  return fmt::format("{} {}:{}", name_of(rule), where.file, where.line);
}

bool merge(std::vector<Finding>& findings, Finding finding) {
  const auto earlier = std::ranges::find_if(findings, [&](const Finding& other) {
    return other.rule == finding.rule && other.file == finding.file && other.line == finding.line &&
           other.tensor == finding.tensor &&
           (other.message == finding.message || (finding.core_count > 0 && other.core_count > 0));
  });
  if (earlier == findings.end()) {
    findings.push_back(std::move(finding));
    return true;
  }
  if (earlier->severity == finding.severity) {
    earlier->core_count += finding.core_count;
    for (const Damage& damage : finding.damage) {
      if (std::ranges::count(earlier->damage, damage) == 0) earlier->damage.push_back(damage);
    }
    // A line that is once at fault by itself is more than the repeat of another.
    if (finding.fault == fault_at(finding.rule, {finding.file.c_str(), finding.line})) earlier->fault = finding.fault;
  } else if (finding.severity == Severity::kError) {
    *earlier = std::move(finding);  // an error says all that a warning of its rule on its line does
    return true;
  }
  return false;
}

bool has_error(const std::vector<Finding>& findings) {
  return std::ranges::count(findings, Severity::kError, &Finding::severity) != 0;
}

std::string to_string(const Finding& finding, Style style) {
  const std::string place = finding.file.empty() ? "" : fmt::format("{}:{}: ", finding.file, finding.line);
  return fmt::format(
      "{}{} {} [{}]", style(Tone::kPlace, place),
      finding.severity == Severity::kError ? style(Tone::kBad, "error:") : style(Tone::kWarning, "warning:"),
      finding.message, name_of(finding.rule));
}

}  // namespace belay
