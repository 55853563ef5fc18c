// Lets a front end show that an operator is being compiled, however deep in a run that happens.
#pragma once

#include <string_view>

namespace belay::cache {

// Is told of each build as it begins, such as "the kernel", and gets empty text when it ends.
using BuildWatcher = void (*)(std::string_view what);

inline BuildWatcher build_watcher = [](std::string_view) {};

// Lasts as long as one build.
struct WatchedBuild {
  explicit WatchedBuild(std::string_view what) { build_watcher(what); }
  WatchedBuild(const WatchedBuild&) = delete;
  ~WatchedBuild() { build_watcher(""); }
};

}  // namespace belay::cache
