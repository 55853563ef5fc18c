#include "watch.h"

#include <map>
#include <thread>

#include "cache/observations.h"
#include "terminal.h"

namespace belay::app {
namespace {

// Polling also works on the mounts of a container, where the system tells of no change.
constexpr auto kInterval = std::chrono::milliseconds(100);

using Stamps = std::map<fs::path, int64_t>;

Stamps renewed(Stamps stamps) {
  for (auto& [file, stamp] : stamps) stamp = cache::changed_at_ns(file);
  return stamps;
}

}  // namespace

void watch(const std::function<void()>& command, const std::function<std::vector<fs::path>()>& files_read) {
  // A file stays, since an edit may keep the project from being read.
  for (Stamps stamps;;) {
    for (const fs::path& file : files_read()) stamps.try_emplace(file);
    stamps = renewed(stamps);
    command();
    print_report(stderr, "belay: waiting for a source to be saved; Ctrl-C ends this\n");
    while (renewed(stamps) == stamps) std::this_thread::sleep_for(kInterval);
    // An editor saves in several steps.
    for (Stamps before; before != stamps; stamps = renewed(stamps)) {
      before = stamps = renewed(stamps);
      std::this_thread::sleep_for(kInterval);
    }
    print_report(stderr, "\n");
  }
}

}  // namespace belay::app
