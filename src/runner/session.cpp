#include "runner/session.h"

#include "toolchain/debug_info.h"
#include "toolchain/installation.h"

namespace belay::runner {
namespace {

std::optional<host::Place> innermost_line(const Outcome& outcome, const toolchain::Project& project) {
  const std::string cache = toolchain::cache_directory().string();
  const std::string our_headers = (toolchain::installation_prefix() / "include").string();
  for (const Outcome::Frame& frame : outcome.frames) {
    if (!frame.library.starts_with(cache)) continue;
    for (const host::Place& place : toolchain::source_lines(frame.library, {frame.offset})) {
      const bool in_project = fs::path(project.display_path(place.file)).is_relative();
      if (in_project && !place.file.starts_with(our_headers) && !place.file.starts_with(cache)) return place;
    }
  }
  return std::nullopt;
}

}  // namespace

void Session::add(Finding finding) {
  if (!finding.file.empty()) finding.file = project.display_path(finding.file);
  for (Note& note : finding.notes) {
    if (!note.file.empty()) note.file = project.display_path(note.file);
  }
  if (finding.severity == Severity::kError) ++error_count;
  if (request.checks == check::Level::kStrict) finding.severity = Severity::kError;
  merge(findings, std::move(finding));
}

Finding Session::blame(const Outcome& outcome, std::string_view subject, std::string_view crash_rule,
                       const host::Place& fallback) const {
  const host::Place place = innermost_line(outcome, project).value_or(fallback);
  Finding finding = Finding::at(place.location(), outcome.end == Outcome::End::kTimedOut ? rule::kHang : crash_rule,
                                Severity::kError, fmt::format("{} {}", subject, describe_end(outcome, confinement())));
  finding.core = outcome.core;
  finding.core_count = outcome.core.empty() ? 0 : 1;
  return finding;
}

}  // namespace belay::runner
