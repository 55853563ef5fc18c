// Settings that come from outside.
#pragma once

#include <cstdlib>
#include <string>

namespace belay {

// Empty if the variable is not set.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace belay
