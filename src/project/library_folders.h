// How a library lays out its operators: in groups such as norm/, which may lie in experimental/.
#pragma once

#include <string>
#include <vector>

#include "arch/soc.h"
#include "base/file.h"

namespace belay::project {

// In order.
std::vector<fs::path> subdirectories(const fs::path& folder);

// The folders of that name, or with that path, in the library at `top`. The nearest to the operator `root` come first.
std::vector<fs::path> operators_named(const std::string& name, const fs::path& root, const fs::path& top);

bool is_experimental(const fs::path& root, const fs::path& top);

// Whether its folder has a name such as arch35, and that is not the architecture of `soc`.
bool lies_in_other_arch(const fs::path& file, const arch::Soc& soc);

// The SoC families that the operator's own files name, as ASCEND_COMPUTE_UNIT spells them. A2 comes first.
std::vector<std::string> families_named_by(const fs::path& root);

}  // namespace belay::project
