#include "base/file.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/partial_file.h"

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
  std::string name = (parent / "belay-scratch-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) return error("cannot write in {}: {}", parent.string(), std::strerror(errno));
  return ScratchDirectory(name);
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

}  // namespace belay
