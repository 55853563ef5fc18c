// What all the steps of one case share.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "runner/isolation.h"
#include "runner/request.h"
#include "runner/wire.h"
#include "toolchain/project.h"

namespace belay::runner {

// A step that a finding has stopped gives no value, and no error.
template <typename T>
using Step = Result<std::optional<T>>;

class Session {
 public:
  Session(Request asked, toolchain::Project opened) : request(std::move(asked)), project(std::move(opened)) {}

  // With the file relative to the project, and as an error under --strict.
  void add(Finding finding);

  template <typename... Args>
  void add(const host::Place& place, std::string_view rule, Severity severity, fmt::format_string<Args...> format,
           Args&&... args) {
    add(Finding::at(place.location(), rule, severity, fmt::format(format, std::forward<Args>(args)...)));
  }

  Result<Outcome> isolate(const std::function<std::string(const Channel&)>& work) const {
    return runner::isolate(confinement(), work);
  }

  // The finding for a child that did not reply: at the innermost line of the author's, else at `fallback`.
  Finding blame(const Outcome& outcome, std::string_view subject, std::string_view crash_rule,
                const host::Place& fallback) const;

  // Takes over the child's findings, and decodes its reply.
  template <typename T>
  Step<T> accept(Outcome outcome, std::string_view subject, std::string_view crash_rule, const host::Place& fallback) {
    if (outcome.end != Outcome::End::kReplied)
      outcome.findings.push_back(blame(outcome, subject, crash_rule, fallback));
    for (Finding& finding : outcome.findings) add(std::move(finding));
    if (outcome.reply.empty()) return {};
    return std::optional(BELAY_TRY(decode<T>(outcome.reply)));
  }

  Request request;
  const toolchain::Project project;
  std::vector<Finding> findings;
  size_t error_count = 0;  // leaves out the warnings that --strict has raised, which stop nothing

 private:
  Confinement confinement() const { return {request.timeout_seconds, request.output_descriptor}; }
};

}  // namespace belay::runner
