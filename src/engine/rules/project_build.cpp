#include "engine/rules/project_build.h"

#include "project/kernel_build.h"

namespace belay::engine {
namespace {

constexpr size_t kMaxReasons = 5;

std::string flags_text(const process::Command& flags) {
  return flags.empty() ? "no -I or -D" : fmt::to_string(fmt::join(flags, " "));
}

Finding finding_for(const project::Project& project, const project::KernelBuild& build, bool auto_sync) {
  const project::Assumption& first = build.assumptions[0];
  Finding finding{
      .rule = rule::kBuildAssumed,
      .severity = Severity::kWarning,
      .message = fmt::format("the project cannot be configured in full, so Belay assumes auto-sync {} and the "
                             "flags below: {}",
                             auto_sync ? "on" : "off", first.reason),
      .file = first.place.file,
      .line = first.place.line,
      .hint = fmt::format("if the real build differs, give its settings with {}, {} and {}", Option{"auto-sync"},
                          Option{"I"}, Option{"D"})};
  for (size_t i = 1; i < std::min(build.assumptions.size(), kMaxReasons); ++i) {
    const auto& [place, reason] = build.assumptions[i];
    finding.notes.push_back({reason, place.file, place.line});
  }
  finding.notes.push_back({"the host side is built with " + flags_text(project.host_flags())});
  finding.notes.push_back({"the kernel is built with " + flags_text(build.flags)});
  return finding;
}

}  // namespace

Result<AutoSync> check_project_build(Session& session, const BoundOperator& bound) {
  const project::Project& project = session.project;
  const project::KernelBuild build = BELAY_TRY(project::kernel_build(project, bound.op->type, *bound.soc));
  AutoSync mode{build.auto_sync, build.assumptions.empty() ? "default" : "assumed"};
  if (const auto& [file, line] = build.auto_sync_place; !file.empty())
    mode.origin = fmt::format("{}:{}", project.display_path(file), line);
  if (session.settings.auto_sync) mode = {*session.settings.auto_sync, "--auto-sync"};
  if (!build.assumptions.empty()) session.add(finding_for(project, build, mode.is_on));
  return mode;
}

}  // namespace belay::engine
