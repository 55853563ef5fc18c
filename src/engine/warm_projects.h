// The projects that a long-lived process has used of late, each with what has been built for it.
#pragma once

#include <list>

#include "engine/request.h"
#include "engine/workbench.h"

namespace belay::runner {

class WarmProjects {
 public:
  // Opens the project anew if one of its files has changed. The pointer holds until the next call.
  Result<Workbench*> find(const Request& request);

 private:
  struct Entry {
    Entry(const Request& request, project::Project project);

    fs::path directory;
    std::vector<std::string> flags;
    Workbench workbench;
    std::vector<fs::path> watched;
    std::vector<int64_t> stamps;
  };

  std::list<Entry> entries_;  // the latest first
};

}  // namespace belay::runner
