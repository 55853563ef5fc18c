#include "base/installation.h"

#include <dlfcn.h>
#include <unistd.h>

#include "base/environment.h"

namespace belay {

const fs::path& installation_prefix() {
  static const fs::path prefix = [] {
    Dl_info library{};
    dladdr(&prefix, &library);
    return fs::canonical(library.dli_fname).parent_path().parent_path();
  }();
  return prefix;
}

fs::path cache_directory() {
  if (const std::string chosen = environment("BELAY_CACHE_DIR"); !chosen.empty()) return fs::absolute(chosen);
  if (const std::string shared = environment("XDG_CACHE_HOME"); !shared.empty()) return fs::absolute(shared) / "belay";
  if (const std::string home = environment("HOME"); !home.empty()) return fs::absolute(home) / ".cache/belay";
  return fmt::format("/tmp/belay-cache-{}", getuid());
}

}  // namespace belay
