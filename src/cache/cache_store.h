// The files of the cache: how they are told from damaged ones, kept while they are in use, and removed.
//
// Each ends with a digest of the rest, which the readers of a shared library ignore. Each arrives by rename, so
// concurrent runs need no lock to write.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace belay::cache {

std::string digest_of(std::string_view contents);

// The file that stands for all of `key`.
fs::path cached_path(const fs::path& directory, const std::vector<std::string>& key, std::string_view extension);

Status store_cached(const fs::path& path, std::string_view contents);

// Nothing for a file that is missing or damaged. Counts as a use.
std::optional<std::string> load_cached(const fs::path& path);

// The same test, for a file that will be opened by name later: no trim_cache removes it until this process ends.
bool hold_cached(const fs::path& path);

// Removes the files that have gone unused for longest until the rest fit, what killed runs have left, and cached
// folders that nothing has touched for a day. Files of other names are not Belay's, and stay.
void trim_cache(const fs::path& directory, uint64_t limit_bytes);

}  // namespace belay::cache
