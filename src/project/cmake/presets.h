// The variables of the preset that a project's build.sh would choose.
#pragma once

#include "project/build_settings.h"

namespace belay::project::cmake {

struct Preset {
  struct Variable {
    std::string type;
    std::string value;
  };

  std::map<std::string, Variable> variables;
  std::map<std::string, Variable> environment;
  std::vector<std::string> files;  // that were read, or would be if they were there
  std::vector<Assumption> assumptions;
};

// The one named "default", or else the first. It has no variables if the folder has no presets.
Result<Preset> read_preset(const fs::path& folder, const fs::path& scratch);

}  // namespace belay::project::cmake
