// A library's build copies the kernels of all its operators side by side, so that one includes "../other/file.h".
// Belay copies nothing. For each such name it writes a header that includes the real file, which findings then name.
#pragma once

#include <map>

#include "project/build_settings.h"

namespace belay::project {

struct Staging {
  std::vector<fs::path> borrowed;              // all that the files include from outside `root`, under any condition
  std::map<std::string, std::string> headers;  // by their paths in a folder of their own
  fs::path include_folder;                     // below that one, deep enough for each "../"
};

// Where a name leads in the staging folder; empty if nowhere.
fs::path staged_file(const fs::path& name, const fs::path& root, const BuildSettings& settings);

// `flags` are those that the files are compiled with.
Staging stage(const std::vector<fs::path>& files, const Command& flags, const fs::path& root,
              const BuildSettings& settings);

// Writes the headers into the cache, and gives the flag that finds them. None if there are none.
Result<Command> place_in_cache(const Staging& staging);

}  // namespace belay::project
