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

// For a project that is one source file, with a kernel that a program would launch.
struct DirectChoices {
  std::string kernel;  // its name, perhaps with template arguments; empty for the only one
  // Of its pointers, in any letter case. With no outputs, the last that is not const is one, unless it is an input.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  bool launches_threads = false;

  bool operator==(const DirectChoices&) const = default;
};

// What the user says of how to build it.
struct Choices {
  Command flags;         // whole -I and -D options for both sides, after the project's own
  std::string soc;       // a library builds its host side for one family; empty for the operator's own choice
  fs::path third_party;  // as in BuildChoices
  DirectChoices direct;

  bool operator==(const Choices&) const = default;
};

struct Project : ProjectFolders {
  std::vector<SourceFile> host_files;    // with headers, and without the aclnn interface that some projects keep there
  std::vector<SourceFile> kernel_files;  // in a library, with those that it includes from elsewhere
  BuildSettings settings;
  mutable std::map<std::string, BuildSettings> settings_by_unit;  // for the SoCs that `settings` does not cover
  Command flags;                                                  // of Belay's command line
  Command staging_flags;                                          // for the kernel, in a library
  std::string family;  // that a library's host side, or a direct kernel, is for

  std::optional<DirectChoices> direct;  // then the first of `kernel_files` is the source, and the rest its own headers

  Command host_flags() const;
  // Relative to the root if it lies inside. `path` may be whole or movable.
  std::string display_path(const fs::path& path) const;
  // Relative to the root if it moves with the checkout. Compiled code names its files in this way.
  fs::path movable_path(const fs::path& path) const;
};

// `with_tests` configures a library as for its tests.
Result<Project> open_project(const fs::path& directory, const Choices& choices = {}, bool with_tests = false);

// A quick guess, without CMake: whether a project around the operator builds it, with commands of its own.
bool lies_in_library(const fs::path& directory);

// The operator projects in a folder, at any depth, in order.
std::vector<fs::path> projects_in(const fs::path& folder);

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
