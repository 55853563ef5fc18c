// What all the steps of one case share: its settings, its findings, and the way to the author's code.
#pragma once

#include "engine/tensor.h"
#include "engine/workbench.h"
#include "findings/finding_log.h"

namespace belay::engine {

// A step that a finding has stopped gives no value, and no error.
template <typename T>
using Step = Result<std::optional<T>>;

// How a task has ended, with what it told before that.
struct Outcome : Ending {
  std::vector<Finding> findings;
  std::optional<Finding> suspicion;  // the last
  host::Place null_data;             // the last place where a tensor's data was asked for and was null
  std::vector<Finding> undefined_scalars;
  std::vector<Approximation> approximations;
  std::vector<SpecialLine> special_lines;  // in order, each once
  double seconds = 0;
  bool has_read_pattern = false;
  bool has_changed_state = false;
};

// An element of an output, and the store that last wrote it. The note's message is the API's name.
struct TracedElement {
  const Tensor* tensor;
  uint64_t flat_index;
  std::optional<Note> store;
};

// Holds tensors to their expected values. Each answer is false for a tensor that has none.
struct Referee {
  std::function<bool(const Tensor&)> matches;                 // with the values that it holds now
  std::function<bool(const Tensor&)> differs;                 // likewise
  std::function<bool(const Tensor&)> is_strict;               // its tolerance is tighter than the default
  std::function<bool(const Tensor&)> expects_special_values;  // infinities or NaN
};

// The tensor differs from its expected values, and would match them if these estimates were exact.
struct BlamedEstimates {
  const Tensor* tensor;
  std::vector<Approximation> lines;
};

class Session {
 public:
  Session(Settings chosen, Workbench& shared);

  // With its files relative to the project.
  void add(Finding finding) { log.add(with_display_paths(std::move(finding))); }
  void add_first(Finding finding) { log.add_first(with_display_paths(std::move(finding))); }
  bool is_turned_off(const Finding& finding) const { return log.is_turned_off(with_display_paths(finding)); }

  template <typename... Args>
  void add(const host::Place& place, Rule rule, Severity severity, fmt::format_string<Args...> format, Args&&... args) {
    add(Finding::at(place.location(), rule, severity, fmt::format(format, std::forward<Args>(args)...)));
  }

  // A finding that has no line of the author's gets `fallback`.
  Result<Outcome> ask(const Task& task, const host::Place& fallback,
                      const std::function<KernelEnd::Answer()>& at_kernel_end = {}) const;

  // Takes over the findings, with one for a task that did not reply, and decodes the reply.
  template <typename T>
  Step<T> accept(Outcome outcome, std::string_view subject, Rule crash_rule, const host::Place& fallback) {
    if (!take_findings(outcome, subject, crash_rule, fallback)) return {};
    return std::optional<T>(BELAY_TRY(process::decode<T>(outcome.reply)));
  }

  // Both at once, for a task whose failure is a crash.
  template <typename Asked>
  Step<typename Asked::Answer> call(const Asked& task, std::string_view subject, const host::Place& fallback) {
    return accept<typename Asked::Answer>(BELAY_TRY(ask(task, fallback)), subject, rule::kCrash, fallback);
  }

  // The first line on a stack that is in a file of the project's own.
  std::optional<host::Place> innermost_line(const std::vector<Frame>& frames) const;

  // The finding for a task that did not reply: at the innermost line of the author's, else at `fallback`.
  Finding blame(const Outcome& outcome, std::string_view subject, Rule crash_rule, const host::Place& fallback) const;

  Settings settings;
  Workbench& workbench;
  Worker* worker = &workbench.worker;
  const project::Project& project;
  FindingLog log;
  // Called as a kernel ends, with one of its tensors. The element that it chooses comes back in `traced`.
  std::function<std::optional<uint64_t>(const Tensor&)> choose_element;
  std::vector<TracedElement> traced;
  std::optional<Referee> referee;
  std::vector<BlamedEstimates> blamed_estimates;
  // Asked of each output after a launch. The lines that are found come back in `special_origins`.
  std::function<bool(const Tensor&)> wants_special_origin;
  std::map<const Tensor*, SpecialLine> special_origins;

 private:
  bool take_findings(Outcome& outcome, std::string_view subject, Rule crash_rule, const host::Place& fallback);
  void note_sighting(Sighting sighting, const host::Place& fallback, Outcome& outcome) const;
  bool is_authors(const std::string& file) const;
  Finding with_display_paths(Finding finding) const;
};

}  // namespace belay::engine
