#include "project/project_files.h"

#include "project/tokens.h"

namespace belay::project {

std::set<fs::path> files_of(const Project& project) {
  std::set<fs::path> files;
  std::vector<fs::path> unread;
  const auto add = [&](const fs::path& path) {
    std::error_code ignored;
    const fs::path plain = path.lexically_normal();
    if (!project.settings.generated_files.empty() && plain.native().starts_with(project.settings.generated_folder))
      return;
    if (fs::is_regular_file(plain, ignored) && files.insert(plain).second) unread.push_back(plain);
  };
  std::set<fs::path> directories{project.root, project.host_directory};
  if (!project.kernel_directory.empty()) directories.insert(project.kernel_directory);
  Command flags = project.host_flags();
  for (const KernelOptions& options : project.settings.kernel_options) append(flags, options.flags);
  for (const std::string& flag : flags) {
    if (flag.starts_with("-I")) directories.insert(flag.substr(2));
    if (flag.starts_with("-include/")) add(flag.substr(flag.find('/')));
  }
  for (const auto* sources : {&project.host_files, &project.kernel_files}) {
    for (const SourceFile& source : *sources) add(source.path);
  }
  if (project.settings.library) {
    for (const SourceGroup& group : project.settings.library->shared) std::ranges::for_each(group.sources, add);
  }
  while (!unread.empty()) {
    const fs::path file = unread.back();
    unread.pop_back();
    const auto text = read_file(file);
    if (!text) continue;
    for (const std::string_view name : included_names(*text)) {
      if (name.starts_with('/')) continue;
      add(file.parent_path() / name);
      for (const fs::path& directory : directories) add(directory / name);
    }
  }
  files.insert(project.settings.inputs.begin(), project.settings.inputs.end());
  return files;
}

}  // namespace belay::project
