// A kernel that its program launches with <<<>>>, and so has no OpDef and no tiling function.
#pragma once

#include <string>
#include <vector>

#include "project/project.h"

namespace belay::project {

struct DirectKernel {
  struct Parameter {
    std::string name;
    std::vector<std::string> words;  // of its declaration
  };

  std::string name;
  std::string scope;
  fs::path file;
  int line = 0;
  std::vector<Parameter> parameters;

  // Of a template: its arguments as text, with the declarations that they need; or the types that the tensors give.
  std::string template_arguments;
  std::string declarations;
  std::vector<std::string> deduced_types;

  bool takes_system_workspace = false;  // if it has a parameter that is called so
};

// The one that the project's choices name, or else its only one.
Result<DirectKernel> find_direct_kernel(const Project& project);

}  // namespace belay::project
