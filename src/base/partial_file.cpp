#include "base/partial_file.h"

#include <random>

#include "base/termination.h"

namespace belay {
namespace {

constexpr int kMaxLinks = 40;
constexpr size_t kMaxStemBytes = 200;  // a name may have 255

}  // namespace

fs::path behind_links(fs::path path) {
  std::error_code failure;
  for (int i = 0; i < kMaxLinks && fs::is_symlink(path, failure); ++i)
    path = path.parent_path() / fs::read_symlink(path, failure);
  return path;
}

PartialFile::PartialFile(const fs::path& destination) : destination_(destination), path_(destination) {
  if (std::error_code ignored; fs::is_other(destination, ignored)) return;
  destination_ = behind_links(destination);
  // Containers that share a folder have the same process ids, so those would not do.
  std::random_device random;
  path_ = destination_.parent_path() / fmt::format("{}.{:08x}{:08x}.partial",
                                                   destination_.filename().string().substr(0, kMaxStemBytes), random(),
                                                   random());
  note_unfinished(path_);
}

PartialFile::~PartialFile() {
  if (path_ == destination_) return;
  std::error_code ignored;
  fs::remove(path_, ignored);
  forget_unfinished(path_);
}

Status PartialFile::commit() const {
  std::error_code failure;
  if (path_ != destination_) fs::rename(path_, destination_, failure);
  if (failure) return error("cannot write {}: {}", destination_.string(), failure.message());
  return {};
}

}  // namespace belay
