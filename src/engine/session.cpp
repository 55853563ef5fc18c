#include "engine/session.h"

#include "base/installation.h"
#include "toolchain/debug_info.h"

// For a debugger's breakpoint. It is called on the stack of the call at fault.
extern "C" [[gnu::noinline]] void belay_finding() { asm volatile(""); }

namespace belay::engine {

Session::Session(Settings chosen, Workbench& shared)
    : settings(std::move(chosen)), workbench(shared), project(shared.project), log(settings.policy, shared.sources) {
  log.policy.raises_warnings = settings.checks == check::Level::kStrict;
}

Finding Session::with_display_paths(Finding finding) const {
  if (!finding.file.empty()) finding.file = project.display_path(finding.file);
  for (Note& note : finding.notes) {
    if (!note.file.empty()) note.file = project.display_path(note.file);
  }
  return finding;
}

void Session::note_sighting(Sighting sighting, const host::Place& fallback, Outcome& outcome) const {
  Finding& finding = sighting.finding;
  if (!sighting.frames.empty() && !is_authors(finding.file)) {
    const host::Place place = innermost_line(sighting.frames).value_or(fallback);
    std::tie(finding.file, finding.line) = std::tie(place.file, place.line);
  }
  const size_t count_before = outcome.findings.size();
  merge(outcome.findings, finding);
  if (!settings.debug || outcome.findings.size() == count_before) return;
  const Finding shown = with_display_paths(std::move(finding));
  if (log.is_turned_off(shown)) return;
  if (settings.on_finding) settings.on_finding(shown);
  belay_finding();
}

Result<Outcome> Session::ask(const Task& task, const host::Place& fallback,
                             const std::function<KernelEnd::Answer()>& at_kernel_end) const {
  Outcome outcome;
  const auto listen = [&](std::string_view bytes) -> Result<std::string> {
    Event event = BELAY_TRY(process::decode<Event>(bytes));
    if (auto* sighting = std::get_if<Sighting>(&event)) note_sighting(std::move(*sighting), fallback, outcome);
    if (const auto* suspicion = std::get_if<Suspicion>(&event)) outcome.suspicion = suspicion->finding;
    if (const auto* null_data = std::get_if<NullData>(&event)) outcome.null_data = null_data->place;
    if (auto* scalar = std::get_if<UndefinedScalar>(&event))
      merge(outcome.undefined_scalars, std::move(scalar->finding));
    if (auto* line = std::get_if<Approximation>(&event)) outcome.approximations.push_back(std::move(*line));
    if (auto* covered = std::get_if<CodeCovered>(&event)) workbench.coverage.push_back(std::move(*covered));
    if (auto* line = std::get_if<SpecialLine>(&event)) {
      const auto is_same = [&](const SpecialLine& other) {
        return other.place.line == line->place.line && other.place.file == line->place.file;
      };
      if (std::ranges::none_of(outcome.special_lines, is_same)) outcome.special_lines.push_back(std::move(*line));
    }
    outcome.has_read_pattern |= std::holds_alternative<PatternRead>(event);
    outcome.has_changed_state |= std::holds_alternative<StateChanged>(event);
    return std::holds_alternative<KernelEnd>(event) ? process::encode(at_kernel_end()) : "";
  };
  {
    const Stopwatch stopwatch(outcome.seconds);
    static_cast<Ending&>(outcome) = BELAY_TRY(worker->ask(process::encode(task), settings, listen));
  }
  return outcome;
}

bool Session::take_findings(Outcome& outcome, std::string_view subject, Rule crash_rule, const host::Place& fallback) {
  if (outcome.way != Ending::Way::kReplied) {
    if (outcome.suspicion) outcome.findings.push_back(*outcome.suspicion);
    outcome.findings.push_back(blame(outcome, subject, crash_rule, fallback));
  }
  for (Finding& finding : outcome.findings) add(std::move(finding));
  return !outcome.reply.empty();
}

bool Session::is_authors(const std::string& file) const {
  return fs::path(project.display_path(file)).is_relative() &&
         !file.starts_with((installation_prefix() / "include").string()) &&
         !file.starts_with(cache_directory().string());
}

std::optional<host::Place> Session::innermost_line(const std::vector<Frame>& frames) const {
  const std::string cache = cache_directory().string();
  for (const Frame& frame : frames) {
    if (!frame.library.starts_with(cache)) continue;
    const auto [known, is_new] = workbench.code_lines.try_emplace({frame.library, frame.offset});
    if (is_new) known->second = toolchain::source_lines(frame.library, {frame.offset});
    for (const host::Place& place : known->second) {
      if (is_authors(place.file)) return place;
    }
  }
  return std::nullopt;
}

Finding Session::blame(const Outcome& outcome, std::string_view subject, Rule crash_rule,
                       const host::Place& fallback) const {
  const host::Place place = innermost_line(outcome.frames).value_or(fallback);
  Finding finding = outcome.overrun.value_or(
      Finding{.rule = outcome.way == Ending::Way::kTimedOut ? rule::kHang : crash_rule,
              .message = fmt::format("{} {}", subject, outcome.describe(settings.timeout_seconds))});
  std::tie(finding.file, finding.line) = std::tie(place.file, place.line);
  finding.core = outcome.core;
  finding.core_count = outcome.core.empty() ? 0 : 1;
  return finding;
}

}  // namespace belay::engine
