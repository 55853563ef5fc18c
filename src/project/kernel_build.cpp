#include "project/kernel_build.h"

#include <algorithm>

#include "base/text.h"

namespace belay::project {
namespace {

bool covers(const std::vector<std::string>& compute_units, const arch::Soc& soc) {
  return compute_units.empty() || std::ranges::any_of(compute_units, [&](const std::string& unit) {
           const auto named = arch::find_soc(lower_case(unit));
           return named && &(*named)->family == &soc.family;
         });
}

Result<const BuildSettings*> settings_for(const Project& project, const arch::Soc& soc) {
  if (project.settings.library || covers(project.settings.compute_units, soc)) return &project.settings;
  const std::string unit(soc.family.name);
  if (!project.settings_by_unit.contains(unit)) {
    BuildSettings settings = BELAY_TRY(read_build_settings(project, {unit}));
    // The host side is built before the SoC is known, since its OpDefs say which there are.
    if (settings.host_flags != project.settings.host_flags || settings.host_sources != project.settings.host_sources) {
      settings.assumptions.push_back(
          {.reason =
               fmt::format("the host side was built for {}, and the build has other sources or flags for {}; name "
                           "that in the ASCEND_COMPUTE_UNIT of CMakePresets.json",
                           list_or_none(project.settings.compute_units), unit)});
    }
    project.settings_by_unit.emplace(unit, std::move(settings));
  }
  return &project.settings_by_unit.at(unit);
}

}  // namespace

Result<KernelBuild> kernel_build(const Project& project, const std::string& op_type, const arch::Soc& soc) {
  const BuildSettings& settings = *BELAY_TRY(settings_for(project, soc));
  std::vector<const KernelOptions*> applying;
  for (const KernelOptions& options : settings.kernel_options) {
    if ((options.op_type.empty() || lower_case(options.op_type) == lower_case(op_type)) &&
        covers(options.compute_units, soc))
      applying.push_back(&options);
  }
  std::ranges::stable_sort(applying, {}, &KernelOptions::precedence);
  KernelBuild build{.assumptions = settings.assumptions};
  for (const KernelOptions* options : applying) {
    append(build.flags, options->flags);
    if (!options->source.empty()) build.source = options->source;
    if (options->auto_sync)
      std::tie(build.auto_sync, build.auto_sync_place) = std::tie(*options->auto_sync, options->place);
  }
  append(build.flags, project.flags);
  append(build.flags, project.staging_flags);
  return build;
}

}  // namespace belay::project
