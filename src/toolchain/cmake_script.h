// As much of CMake's language as it takes to learn a project's sources and flags. Nothing is ever run.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace belay::toolchain {

struct CMakeCommand {
  std::string name;  // in lower case
  std::vector<std::string> arguments;
  bool is_conditional = false;  // inside an if, a loop, a function or a macro
};

// Arguments are as they were written, less the quotes around them.
std::vector<CMakeCommand> parse_cmake(std::string_view text);

// Those of its CMakeLists.txt. None if it has no such file, or if the path is empty.
std::vector<CMakeCommand> read_cmake_script(const fs::path& directory);

using CMakeVariables = std::map<std::string, std::string>;

// Replaces variables and generator expressions, and takes lists apart. Whatever is unknown is empty or false.
std::vector<std::string> expand(const std::vector<std::string>& arguments, const CMakeVariables& variables);

}  // namespace belay::toolchain
