// Where a compiler may have looked for headers.
//
// Its dependency file names only what it found. A new file in any of these places can hide one of those, or change the
// answer of a __has_include. Conditions are not evaluated, so there are more places than it really tried.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cache/observations.h"
#include "process/process.h"

namespace belay::toolchain {

using process::append, process::Command;

class HeaderSearch {
 public:
  // Takes the search folders from what the preprocessor prints under -v, with those that do not exist yet.
  // `directory` is where it ran.
  HeaderSearch(std::string_view verbose_output, const fs::path& directory);

  void add_command_line(const Command& flags);
  // `spelling` is the file's path in the dependency file; empty for text that lies in no folder.
  void add_source(std::string_view text, const fs::path& spelling);

  cache::Places places() const;

 private:
  void add_directive(std::string_view directive, const fs::path& folder);

  std::set<std::string> folders_;
  std::set<std::string> names_;        // as directives spell them
  std::set<std::string> found_names_;  // of the files that were read, below each search folder
  // A macro may carry a name to any file that includes or asks through a macro.
  std::set<std::string> names_in_macros_;
  std::set<std::string> folders_with_macros_;
  cache::Places beside_includers_;
};

}  // namespace belay::toolchain
