#include "engine/session.h"

#include <algorithm>

#include "base/installation.h"
#include "findings/finding_log.h"
#include "toolchain/debug_info.h"

// For a debugger's breakpoint. It is called on the stack of the call at fault.
extern "C" [[gnu::noinline]] void belay_finding() { asm volatile(""); }

namespace belay::runner {

Finding Session::with_display_paths(Finding finding) const {
  if (!finding.file.empty()) finding.file = project.display_path(finding.file);
  for (Note& note : finding.notes) {
    if (!note.file.empty()) note.file = project.display_path(note.file);
  }
  return finding;
}

bool Session::is_turned_off(const Finding& finding) const {
  return std::ranges::count(request.ignored_rules, name_of(finding.rule)) != 0 ||
         is_ignored_by_comment(finding, workbench.sources);
}

void Session::add(Finding finding) {
  finding = with_display_paths(std::move(finding));
  const bool is_error = finding.severity == Severity::kError;
  if (is_error) last_error_if_turned_off_.reset();
  if (is_turned_off(finding)) {
    if (is_error) last_error_if_turned_off_ = finding;
    return merge(turned_off, std::move(finding));
  }
  if (is_error) ++error_count;
  if (request.checks == check::Level::kStrict) finding.severity = Severity::kError;
  merge(findings, std::move(finding));
}

void Session::add_first(Finding finding) {
  const auto count_before = std::ssize(findings);
  add(std::move(finding));
  std::ranges::rotate(findings, findings.begin() + count_before);
}

void Session::account_for_early_end() {
  if (!last_error_if_turned_off_ || error_count != 0) return;
  Finding& finding = findings.emplace_back(*std::exchange(last_error_if_turned_off_, std::nullopt));
  finding.notes.push_back({.message = "this is turned off, but the run cannot go on past it"});
  std::erase_if(turned_off, [&](const Finding& other) { return other.message == finding.message; });
}

Result<Outcome> Session::isolate(Side side, const Work& work) const {
  const bool is_here =
      request.isolation == Isolation::kNone || (request.isolation == Isolation::kKernels && side == Side::kHost);
  if (!is_here) return runner::isolate(confinement(), work);
  if (request.isolation == Isolation::kKernels) return call_here(work, {}, request.timeout_seconds);
  return call_here(
      work,
      [&](const Finding& finding) {
        const Finding shown = with_display_paths(finding);
        if (is_turned_off(shown)) return;
        if (request.on_finding) request.on_finding(shown);
        belay_finding();
      },
      0);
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
  Finding finding = Finding::at(place.location(), outcome.end == Outcome::End::kTimedOut ? rule::kHang : crash_rule,
                                Severity::kError, fmt::format("{} {}", subject, describe_end(outcome, confinement())));
  finding.core = outcome.core;
  finding.core_count = outcome.core.empty() ? 0 : 1;
  return finding;
}

}  // namespace belay::runner
