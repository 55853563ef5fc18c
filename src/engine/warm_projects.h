// The projects that a long-lived process has used of late, each with what has been built for it.
#pragma once

#include <list>

#include "engine/workbench.h"

namespace belay::engine {

class WarmProjects {
 public:
  // Each project keeps a worker, which is started as Worker says.
  explicit WarmProjects(size_t capacity, fs::path worker_program = {})
      : capacity_(capacity), worker_program_(std::move(worker_program)) {}

  // Opens the project anew if one of its files has changed.
  Result<std::shared_ptr<Workbench>> find(const fs::path& directory, const project::Choices& choices);

 private:
  struct Entry {
    fs::path directory;
    project::Choices choices;
    std::shared_ptr<Workbench> workbench;
    std::vector<fs::path> watched;
    std::vector<int64_t> stamps;
  };

  size_t capacity_;
  fs::path worker_program_;
  std::list<Entry> entries_;  // the latest first
};

}  // namespace belay::engine
