// Finds msopst case files among all the JSON that a project holds.
#pragma once

#include <vector>

#include "base/file.h"

namespace belay::cases {

constexpr uint64_t kMaxCaseFileBytes = uint64_t{16} << 20;

// The file itself, or the case files anywhere under a folder, in order. Links are followed, and each file comes once.
Result<std::vector<fs::path>> find_case_files(const fs::path& path);

// Whether it is a case file or an msopgen definition, whatever its name and whether or not it is well formed.
bool describes_tensors(const fs::path& file);

// The nearest folder above the file that has op_host, else the nearest above a link on the way to it; else empty.
fs::path project_of(const fs::path& case_file);

}  // namespace belay::cases
