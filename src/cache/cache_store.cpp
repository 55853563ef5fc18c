#include "cache/cache_store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <ctime>
#include <mutex>
#include <set>

namespace belay::cache {
namespace {

constexpr size_t kDigestBytes = 32;
constexpr uint64_t kStatBlockBytes = 512;
constexpr time_t kAbandonedAfterSeconds = 24 * 60 * 60;

class OpenFile {
 public:
  explicit OpenFile(const fs::path& path) : descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  OpenFile(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }

  const int descriptor;
};

// A mapping keeps a lock as a descriptor does, and a process may have many more of those.
void keep_lock(const OpenFile& file, const struct stat& status) {
  static std::mutex mutex;
  static std::set<std::pair<dev_t, ino_t>> kept;
  const std::lock_guard lock(mutex);
  if (kept.emplace(status.st_dev, status.st_ino).second)
    std::ignore = mmap(nullptr, 1, PROT_NONE, MAP_SHARED, file.descriptor, 0);
}

bool take_if_whole(const fs::path& path, std::string_view text) {
  if (text.size() < kDigestBytes || !text.ends_with(digest_of(text.substr(0, text.size() - kDigestBytes))))
    return false;
  // Reading alone does not set the time of access on most mounts.
  const timespec times[] = {{0, UTIME_NOW}, {0, UTIME_OMIT}};
  utimensat(AT_FDCWD, path.c_str(), times, 0);
  return true;
}

bool remove_unless_held(const fs::path& path) {
  const OpenFile file(path);
  if (flock(file.descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  return unlink(path.c_str()) == 0 || errno == ENOENT;
}

bool is_cached_name(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == kDigestBytes && name.substr(kDigestBytes).starts_with(".belay.");
}

bool is_unfinished_name(std::string_view name) {
  return is_cached_name(name) ? name.ends_with(".partial") : name.starts_with("belay-scratch-");
}

}  // namespace

std::string digest_of(std::string_view contents) {
  const XXH128_hash_t hash = XXH3_128bits(contents.data(), contents.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

fs::path cached_path(const fs::path& directory, const std::vector<std::string>& key, std::string_view extension) {
  std::string digests;
  for (const std::string& text : key) digests += digest_of(text);
  return directory / fmt::format("{}.belay.{}", digest_of(digests), extension);
}

Status store_cached(const fs::path& path, std::string_view contents) {
  return write_file(path, {contents, digest_of(contents)});
}

std::optional<std::string> load_cached(const fs::path& path) {
  Result<std::string> text = read_file(path);
  if (!text || !take_if_whole(path, *text)) return std::nullopt;
  text->resize(text->size() - kDigestBytes);
  return std::move(*text);
}

// Mapped and not read, because a precompiled header has tens of megabytes.
bool hold_cached(const fs::path& path) {
  const OpenFile file(path);
  TEMP_FAILURE_RETRY(flock(file.descriptor, LOCK_SH));
  struct stat status {};
  if (fstat(file.descriptor, &status) != 0) return false;
  const size_t bytes = status.st_size;
  void* text = mmap(nullptr, bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, file.descriptor, 0);
  if (text == MAP_FAILED) return false;
  const bool is_whole = take_if_whole(path, {static_cast<const char*>(text), bytes});
  munmap(text, bytes);
  if (is_whole) keep_lock(file, status);
  return is_whole;
}

void trim_cache(const fs::path& directory, uint64_t limit_bytes) {
  struct Kept {
    std::pair<time_t, long> last_use;
    uint64_t bytes;
    fs::path path;
  };
  std::vector<Kept> files;
  uint64_t total_bytes = 0;
  std::error_code failure;
  for (fs::directory_iterator each(directory, failure), end; each != end; each.increment(failure)) {
    const std::string name = each->path().filename();
    struct stat status {};
    if (lstat(each->path().c_str(), &status) != 0) continue;
    if (is_unfinished_name(name) || (is_cached_name(name) && S_ISDIR(status.st_mode))) {
      if (std::time(nullptr) - status.st_mtime > kAbandonedAfterSeconds) fs::remove_all(each->path(), failure);
    } else if (is_cached_name(name) && S_ISREG(status.st_mode)) {
      files.push_back({{status.st_atim.tv_sec, status.st_atim.tv_nsec}, status.st_blocks * kStatBlockBytes, *each});
      total_bytes += files.back().bytes;
    }
  }
  if (total_bytes > limit_bytes) std::ranges::sort(files, {}, &Kept::last_use);
  for (const Kept& file : files) {
    if (total_bytes > limit_bytes && remove_unless_held(file.path)) total_bytes -= file.bytes;
  }
}

}  // namespace belay::cache
