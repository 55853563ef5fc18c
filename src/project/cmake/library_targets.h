// Sorts the sources of a library's targets into the operator's own, those that it shares, and its tests.
#pragma once

#include <list>

#include "project/cmake/expressions.h"
#include "project/cmake/flags.h"

namespace belay::project::cmake {

class LibraryTargets {
 public:
  // Asks `expressions` for the flags, which `take` needs.
  LibraryTargets(const Configuration& configuration, const ProjectFolders& folders, Expressions& expressions);

  // `downloaded` are flags for all host code.
  void take(const FlagFilter& filter, const Command& downloaded, BuildSettings& settings);

 private:
  struct Target {
    std::vector<fs::path> sources;
    std::vector<fs::path> own_sources;  // that the operator's scripts have added
    std::string links;                  // the text that names the targets which it takes in
    fs::path directory;
    bool is_executable = false;
    std::vector<std::string> options;
  };

  bool is_test(const fs::path& source) const;
  const fs::path* owner_of(const fs::path& source) const;
  std::vector<std::string> reached_from(const std::vector<std::string>& names) const;
  std::vector<std::string> linked_with_host() const;
  std::vector<std::string> harness_of(std::string_view side) const;
  Command flags_of(const std::string& name, const fs::path& owner) const;
  void take_shared(const std::string& name, LibraryBuild& library) const;
  TestTarget test_target(const std::string& name) const;

  const Configuration& configuration_;
  const ProjectFolders& folders_;
  std::map<std::string, Target> targets_;
  std::vector<std::string> host_targets_;
  std::vector<std::string> test_targets_;
  const FlagFilter* filter_ = nullptr;
  Command downloaded_;
};

}  // namespace belay::project::cmake
