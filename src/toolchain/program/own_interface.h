// An operator's hand-written aclnn interface. Belay does not build it, and only follows its prototype.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace belay::toolchain {

struct OwnInterface {
  struct Parameter {
    std::string type;  // without const and blanks, such as aclTensor*
    std::string name;
  };

  fs::path source;  // relative to the project
  bool makes_contiguous = false;
  // Of aclnnOpGetWorkspaceSize, without the last two. Nothing if no function has that name.
  std::optional<std::vector<Parameter>> parameters;
};

std::optional<OwnInterface> find_own_interface(const fs::path& project, const std::string& op_type);

}  // namespace belay::toolchain
