// Settings that come from outside.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>

namespace belay {

// Empty if the variable is not set.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Changes when any variable does, except the one that is named.
inline size_t environment_digest(std::string_view except = "=") {
  size_t digest = 0;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (setting.substr(0, setting.find('=')) != except) digest = 31 * digest + std::hash<std::string_view>()(setting);
  }
  return digest;
}

}  // namespace belay
