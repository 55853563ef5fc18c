#include "engine/warm_projects.h"

#include <sys/stat.h>

#include <algorithm>

#include "toolchain/cache.h"

namespace belay::engine {
namespace {

// The time of the last change of status moves even when a copy keeps the file's old date.
std::vector<int64_t> stamps_of(const std::vector<fs::path>& paths) {
  std::vector<int64_t> stamps;
  for (const fs::path& path : paths) {
    struct stat status {};
    stat(path.c_str(), &status);
    stamps.insert(stamps.end(),
                  {status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_size, static_cast<int64_t>(status.st_ino)});
  }
  return stamps;
}

bool has_its_settings(const project::Project& project) {
  const auto holds = [](cache::Observations observed) {
    return observed.renew() != cache::Observations::Change::kContents;
  };
  return holds(project.settings.observed) &&
         std::ranges::all_of(project.settings_by_unit, [&](const auto& entry) { return holds(entry.second.observed); });
}

// A kernel that failed may have lacked a header that is there now.
bool has_its_libraries(const Workbench& workbench) {
  const auto is_there = [](const fs::path& library) { return library.empty() || toolchain::is_up_to_date(library); };
  const auto has_both_sides = [&](const auto& entry) {
    return entry.second && is_there(entry.second->sides.vector_side) && is_there(entry.second->sides.cube_side);
  };
  return workbench.host && is_there(workbench.host->library) &&
         std::ranges::all_of(workbench.kernels, has_both_sides) &&
         std::ranges::all_of(workbench.device_tilings, [&](const auto& entry) { return is_there(entry.second); });
}

std::vector<fs::path> paths_to_watch(const fs::path& directory, const project::Project& opened) {
  std::set<fs::path> paths{opened.root / "CMakeLists.txt", opened.root / "op_kernel"};
  // A folder changes when it gets a new file.
  for (const auto* sources : {&opened.host_files, &opened.kernel_files}) {
    for (const project::SourceFile& source : *sources) paths.insert({source.path, source.path.parent_path()});
  }
  paths.insert({directory / opened.host_directory.filename(), opened.kernel_directory});
  return {paths.begin(), paths.end()};
}

}  // namespace

Result<std::shared_ptr<Workbench>> WarmProjects::find(const fs::path& directory, const project::Choices& choices) {
  const auto known = std::ranges::find_if(entries_, [&](Entry& entry) {
    // Only a library's host side depends on the SoC.
    if (!entry.workbench->project.settings.library) entry.choices.soc = choices.soc;
    return entry.directory == directory && entry.choices == choices;
  });
  if (known != entries_.end() && known->stamps == stamps_of(known->watched) &&
      has_its_settings(known->workbench->project) && has_its_libraries(*known->workbench)) {
    entries_.splice(entries_.begin(), entries_, known);
    return known->workbench;
  }
  if (known != entries_.end()) entries_.erase(known);
  auto workbench = std::make_shared<Workbench>(BELAY_TRY(project::open_project(directory, choices)), worker_program_);
  const std::vector<fs::path> watched = paths_to_watch(directory, workbench->project);
  entries_.push_front({directory, choices, workbench, watched, stamps_of(watched)});
  if (entries_.size() > capacity_) entries_.pop_back();
  return workbench;
}

}  // namespace belay::engine
