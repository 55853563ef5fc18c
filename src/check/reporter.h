// How closely to check, and the way out for findings.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <tuple>
#include <vector>

#include "findings/finding.h"

namespace belay::check {

enum class Level : uint8_t {
  kOff,  // only what keeps the run inside its memories
  kOn,
  kStrict,  // also what the chip tolerates
};

// As BELAY_CHECKS spells it.
constexpr const char* name_of(Level level) {
  return level == Level::kOff ? "off" : level == Level::kOn ? "on" : "strict";
}

inline bool is_same_line(SourceLocation a, SourceLocation b) {
  return a.line == b.line && (a.file == b.file || std::string_view(a.file) == b.file);
}

// A rule that the kernel has broken, which may do no harm. The bytes that it spoils carry it as their origin, and it
// becomes an error when they turn out to matter.
struct Breach {
  SourceLocation where;
  Finding finding;
};

using BreachPtr = std::shared_ptr<const Breach>;

// Passes on the first finding of each rule on each line, and formats no message for the others.
class Reporter {
 public:
  explicit Reporter(FindingSink sink) : sink_(std::move(sink)) {}

  // `describe` fills in the message, and any notes and hint. A line may have one finding of each `variant`.
  template <typename Describe>
  void explain(SourceLocation where, Rule rule, Severity severity, Describe describe, int variant = 0) {
    const Site site{where.line, where.file, rule, severity, variant};
    if (std::ranges::find(seen_, site) != seen_.end()) return;
    seen_.push_back(site);
    Finding finding = Finding::at(where, rule, severity, "");
    describe(finding);
    sink_(std::move(finding));
  }

  template <typename... Args>
  void report(SourceLocation where, Rule rule, Severity severity, fmt::format_string<Args...> format, Args&&... args) {
    explain(where, rule, severity,
            [&](Finding& finding) { finding.message = fmt::format(format, std::forward<Args>(args)...); });
  }

  // Reports it as `explain` does. A line's variants share one finding, but each is a breach with its own message.
  template <typename Describe>
  BreachPtr breach(SourceLocation where, Rule rule, Severity severity, Describe describe, int variant = 0) {
    const size_t known_count = breaches_.size();
    BreachPtr made = find_or_make({where.line, where.file, rule, severity, variant}, describe);
    if (breaches_.size() != known_count) explain(where, rule, severity, [&](Finding& shown) { shown = made->finding; });
    return made;
  }

  // One that right kernels commit too. Only `raise` reports it.
  template <typename Describe>
  BreachPtr silent_breach(SourceLocation where, Rule rule, Describe describe, int variant = 0) {
    return find_or_make({where.line, where.file, rule, Severity::kWarning, variant}, describe);
  }

  // The breach does harm at `where`, as `tell` says. If it `steers` the kernel, any output may be wrong because of it.
  template <typename Tell>
  void raise(const Breach& breach, SourceLocation where, Tell tell, bool steers = false) {
    if (breach.finding.severity == Severity::kError) return;
    explain(breach.where, breach.finding.rule, Severity::kError, [&](Finding& finding) {
      finding = breach.finding;
      finding.severity = Severity::kError;
      finding.notes.push_back(Note::at(where, fmt::format("this makes it an error: {}", tell())));
      if (steers) finding.damage.emplace_back();
    });
  }

 private:
  using Site = std::tuple<int, const char*, Rule, Severity, int>;

  template <typename Describe>
  BreachPtr find_or_make(const Site& site, Describe describe) {
    const auto known = std::ranges::find(breaches_, site, &std::pair<Site, BreachPtr>::first);
    if (known != breaches_.end()) return known->second;
    const auto [line, file, rule, severity, variant] = site;
    const SourceLocation where(file, line);
    Finding finding = Finding::at(where, rule, severity, "");
    finding.fault = fault_at(rule, where);
    describe(finding);
    return breaches_.emplace_back(site, std::make_shared<Breach>(Breach{where, std::move(finding)})).second;
  }

  FindingSink sink_;
  std::vector<Site> seen_;
  std::vector<std::pair<Site, BreachPtr>> breaches_;
};

}  // namespace belay::check
