// What a project's CMake files say of its sources and its flags, as CMake itself reads them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "cache/observations.h"
#include "project/library_build.h"

namespace belay::project {

struct ScriptLine {
  std::string file;
  int line = 0;
};

// Why the settings may not be those of the build that ships.
struct Assumption {
  ScriptLine place;
  std::string reason;
};

// One call such as add_ops_compile_options.
struct KernelOptions {
  ScriptLine place;
  std::string op_type;                     // empty for all
  std::vector<std::string> compute_units;  // likewise
  int precedence = 0;                      // the higher wins, and then the later
  Command flags;
  std::optional<bool> auto_sync;
  std::string source;  // the end of the path of the kernel's file, if it is named
};

struct BuildSettings {
  std::vector<std::string> host_sources;  // empty unless they are listed
  bool splits_host_sources = false;       // among libraries, of which none has all
  Command host_flags;                     // each a whole option, such as -Ifolder
  std::vector<KernelOptions> kernel_options;
  bool leaves_out_device_tiling = false;   // op_host has a script, and nothing builds cust_opmaster
  std::vector<std::string> compute_units;  // the ASCEND_COMPUTE_UNIT that these hold for; empty for any
  std::vector<Assumption> assumptions;
  std::optional<LibraryBuild> library;  // if the operator lies in one

  std::string top;                  // the repository that builds the operator, or its own root; empty without CMake
  std::vector<std::string> inputs;  // the files and folders that another machine needs to get the same
  // What the scripts have generated, by their paths in `generated_folder`, which the flags and sources may name.
  std::map<std::string, std::string> generated_files;
  std::string generated_folder;
  cache::Observations observed;
};

struct ProjectFolders {
  fs::path root;
  fs::path host_directory;
  fs::path kernel_directory;  // empty if there is none, which will do for tiling alone
};

// What a library's own build.sh would be told.
struct BuildChoices {
  std::string compute_unit;  // replaces that of the project's preset, if it is not empty
  fs::path third_party;      // the folder of what the build would download, if it is not the library's own
  bool with_tests = false;
};

// From the cache, or else by running CMake, unless none of the folders has a CMakeLists.txt. A project that cannot be
// configured is no error: it has assumptions.
Result<BuildSettings> read_build_settings(const ProjectFolders& folders, const BuildChoices& choices = {});

// The folder is one of the cache's.
Status place_generated_files(const fs::path& folder, const std::map<std::string, std::string>& texts_by_name);

}  // namespace belay::project
