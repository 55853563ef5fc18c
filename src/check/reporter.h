// How closely to check, and the way out for findings.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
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

inline bool is_same_line(SourceLocation a, SourceLocation b) {
  return a.line == b.line && (a.file == b.file || std::string_view(a.file) == b.file);
}

// Passes on the first finding of each rule on each line, and formats no message for the others.
class Reporter {
 public:
  explicit Reporter(FindingSink sink) : sink_(std::move(sink)) {}

  // `describe` fills in the message, and any notes and hint.
  template <typename Describe>
  void explain(SourceLocation where, Rule rule, Severity severity, Describe describe) {
    const Site site{where.line, where.file, rule, severity};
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

 private:
  using Site = std::tuple<int, const char*, Rule, Severity>;

  FindingSink sink_;
  std::vector<Site> seen_;
};

}  // namespace belay::check
