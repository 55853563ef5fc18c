// The commands that CMake has carried out, with their arguments expanded.
#pragma once

#include "project/build_settings.h"

namespace belay::project::cmake {

struct Call {
  // In lower case. What the stand-ins tell is a call too, named such as "belay:script", at the project's line.
  std::string name;
  std::vector<std::string> arguments;
  ScriptLine place;
  fs::path directory;  // CMAKE_CURRENT_SOURCE_DIR

  // The arguments with their lists taken apart.
  std::vector<std::string> words() const;
  fs::path absolute(const std::string& path) const { return (directory / path).lexically_normal(); }
};

// The project's own calls and the stand-ins' facts, from a trace in the format json-v1.
std::vector<Call> parse_trace(std::string_view trace);

// The elements of a CMake list, without the empty ones.
std::vector<std::string> elements_of(std::string_view list);

}  // namespace belay::project::cmake
