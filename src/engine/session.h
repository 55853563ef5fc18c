// What all the steps of one case share.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/isolation.h"
#include "engine/request.h"
#include "engine/wire.h"
#include "engine/workbench.h"
#include "findings/finding.h"
#include "machine/launch.h"

namespace belay::runner {

// A step that a finding has stopped gives no value, and no error.
template <typename T>
using Step = Result<std::optional<T>>;

enum class Side : uint8_t { kHost, kKernel };

// The store behind the worst element of an output.
struct WorstStore {
  std::string tensor;
  uint64_t flat_index = 0;
  Note store;
};

class Session {
 public:
  Session(Request asked, Workbench& shared) : request(std::move(asked)), workbench(shared), project(shared.project) {}

  // With the file relative to the project, and as an error under --strict; or set aside, if it is turned off.
  void add(Finding finding);

  template <typename... Args>
  void add(const host::Place& place, Rule rule, Severity severity, fmt::format_string<Args...> format, Args&&... args) {
    add(Finding::at(place.location(), rule, severity, fmt::format(format, std::forward<Args>(args)...)));
  }

  // As `add`, but ahead of the others, as their likely cause.
  void add_first(Finding finding);

  // A case that did not reach its end must not pass because the reason is turned off.
  void account_for_early_end();

  Result<Outcome> isolate(Side side, const Work& work) const;

  // Whether the file is the project's own, and the first line in such a file on a stack.
  bool is_authors(const std::string& file) const;
  std::optional<host::Place> innermost_line(const std::vector<Frame>& frames) const;

  // The finding for a child that did not reply: at the innermost line of the author's, else at `fallback`.
  Finding blame(const Outcome& outcome, std::string_view subject, Rule crash_rule, const host::Place& fallback) const;

  // Takes over the child's findings, and decodes its reply.
  template <typename T>
  Step<T> accept(Outcome outcome, std::string_view subject, Rule crash_rule, const host::Place& fallback) {
    if (outcome.end != Outcome::End::kReplied) {
      if (outcome.suspicion) outcome.findings.push_back(*outcome.suspicion);
      outcome.findings.push_back(blame(outcome, subject, crash_rule, fallback));
    }
    for (Finding& finding : outcome.findings) add(std::move(finding));
    if (outcome.reply.empty()) return {};
    return std::optional(BELAY_TRY(decode<T>(outcome.reply)));
  }

  Request request;
  Workbench& workbench;
  const project::Project& project;
  std::vector<Finding> findings;
  std::vector<Finding> turned_off;
  std::set<uint64_t> kernel_keys;  // that the last kernel has branches for
  bool is_refused = false;         // the error that ended the case is that the OpDef or InferShape does not take it
  // Runs in a kernel's process as the kernel ends. What it finds there comes back in `worst_stores`.
  std::function<std::vector<WorstStore>(const machine::Launch&, const machine::LastStore&)> find_worst_stores;
  std::vector<WorstStore> worst_stores;
  std::optional<timing::Places> wanted_values;  // for lack of which a timing-only run has ended
  size_t error_count = 0;                       // leaves out the warnings that --strict has raised, which stop nothing

 private:
  Confinement confinement() const { return {request.timeout_seconds, request.output_descriptor}; }
  Finding with_display_paths(Finding finding) const;
  bool is_turned_off(const Finding& finding) const;

  std::optional<Finding> last_error_if_turned_off_;
};

}  // namespace belay::runner
