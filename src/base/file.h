// Whole files in and out, and scratch folders.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

namespace belay {

namespace fs = std::filesystem;

// The size of a regular file.
Result<uint64_t> file_bytes(const fs::path& path);

Result<std::string> read_file(const fs::path& path);

// Fills `into` from `offset_bytes` on; a file that ends sooner is an error.
Status read_file_part(const fs::path& path, uint64_t offset_bytes, std::span<uint8_t> into);

// Writes beside `path` and renames, so that readers and a failed write leave the old file whole.
Status write_file(const fs::path& path, std::initializer_list<std::string_view> parts);

Status make_directory(const fs::path& path);

// Whole, and behind the links in that part of it which exists.
inline fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

// By their spelling alone. A folder is inside itself, and nothing is inside the empty path.
inline bool is_inside(const fs::path& path, const fs::path& folder) {
  return !folder.empty() && (path / "").native().starts_with((folder / "").native());
}

inline std::string_view as_text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// A new folder that is removed, with its contents, when this object goes.
class ScratchDirectory {
 public:
  static Result<ScratchDirectory> create(const fs::path& parent);
  ScratchDirectory(ScratchDirectory&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~ScratchDirectory();

  const fs::path& path() const { return path_; }

 private:
  explicit ScratchDirectory(fs::path path) : path_(std::move(path)) {}
  fs::path path_;
};

}  // namespace belay
