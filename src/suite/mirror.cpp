#include "suite/mirror.h"

namespace belay::suite {

Result<fs::path> mirror_library(const project::Project& project, const fs::path& scratch) {
  const fs::path top = project.settings.top;
  const fs::path mirror = scratch / top.filename();
  try {
    fs::path below;
    for (const fs::path& next : project.root.lexically_relative(top)) {
      fs::create_directories(mirror / below / next);
      for (const auto& entry : fs::directory_iterator(top / below)) {
        const fs::path name = entry.path().filename();
        if (name != next && name != "build") fs::create_symlink(entry.path(), mirror / below / name);
      }
      below /= next;
    }
    fs::copy(project.root, mirror / below, fs::copy_options::recursive);
  } catch (const fs::filesystem_error& failure) {
    return Error{failure.what(), Error::Cause::kOwn};
  }
  return mirror / "build";
}

}  // namespace belay::suite
