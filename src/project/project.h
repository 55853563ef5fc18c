// An operator project on disk: op_host and op_kernel, side by side. Belay only ever reads it.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "project/build_settings.h"
#include "project/kernel_source.h"

namespace belay::project {

struct SourceFile {
  fs::path path;
  std::string text;

  bool is_header() const;
  // The arguments of each use of the macro.
  std::vector<std::string> calls_of(std::string_view macro) const;
};

struct Project : ProjectFolders {
  std::vector<SourceFile> host_files;  // with headers, and without the aclnn interface that some projects keep there
  std::vector<SourceFile> kernel_files;
  BuildSettings settings;
  mutable std::map<std::string, BuildSettings> settings_by_unit;  // for the SoCs that `settings` does not cover
  Command flags;                                                  // of Belay's command line

  Command host_flags() const;
  // Relative to the root if it lies inside. `path` may be whole or movable.
  std::string display_path(const fs::path& path) const;
  // Relative to the root if it moves with the checkout. Compiled code names its files in this way.
  fs::path movable_path(const fs::path& path) const;
};

// `flags` are whole -I and -D options for both sides, after the project's own.
Result<Project> open_project(const fs::path& directory, const Command& flags = {});

// The nearest folder above the file that has op_host; empty if there is none.
fs::path project_above(const fs::path& file);

struct KernelChoice {
  const SourceFile* file;
  KernelEntry entry;
};

// By the file that the build names, and by the OpDef's overrides, all of which may be empty; else by the operator's
// name in snake case; else the only entry.
Result<KernelChoice> find_kernel(const Project& project, const std::string& op_type, const std::string& built_source,
                                 const std::string& file_override, const std::string& entry_override);

}  // namespace belay::project
