#include "base/file.h"

#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <random>

#include "base/partial_file.h"
#include "base/termination.h"

namespace belay {

Result<uint64_t> file_bytes(const fs::path& path) {
  std::error_code failure;
  const uint64_t bytes = fs::file_size(path, failure);
  if (failure) return error("cannot read {}: {}", path.string(), failure.message());
  return bytes;
}

Result<std::string> read_file(const fs::path& path) {
  std::string text(BELAY_TRY(file_bytes(path)), '\0');
  BELAY_TRY(read_file_part(path, 0, {reinterpret_cast<uint8_t*>(text.data()), text.size()}));
  return text;
}

Status read_file_part(const fs::path& path, uint64_t offset_bytes, std::span<uint8_t> into) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return error("cannot read {}: {}", path.string(), std::strerror(errno));
  file.seekg(static_cast<std::streamoff>(offset_bytes));
  if (!file.read(reinterpret_cast<char*>(into.data()), static_cast<std::streamsize>(into.size()))) {
    return error("{} is too short: it ends before byte {}", path.string(), offset_bytes + into.size());
  }
  return {};
}

Status write_file(const fs::path& path, std::initializer_list<std::string_view> parts) {
  const PartialFile partial(path);
  std::ofstream file(partial.path(), std::ios::binary);
  for (const std::string_view part : parts) file << part;
  file.close();
  if (!file) return error("cannot write {}: {}", path.string(), std::strerror(errno));
  return partial.commit();
}

Status make_directory(const fs::path& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) return error("cannot create the folder {}: {}", path.string(), failure.message());
  return {};
}

Result<ScratchDirectory> ScratchDirectory::create(const fs::path& parent) {
  BELAY_TRY(make_directory(parent));
  // mkdtemp would tell the name too late for a signal that comes at once.
  std::random_device random;
  ScratchDirectory scratch(parent / fmt::format("belay-scratch-{:08x}{:08x}", random(), random()));
  note_unfinished(scratch.path());
  if (mkdir(scratch.path().c_str(), S_IRWXU) != 0)
    return error("cannot write in {}: {}", parent.string(), std::strerror(errno));
  return scratch;
}

ScratchDirectory::~ScratchDirectory() {
  if (path_.empty()) return;
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  forget_unfinished(path_);
}

}  // namespace belay
