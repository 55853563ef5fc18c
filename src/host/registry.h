// What the registration macros of one library have recorded.
#pragma once

#include <map>
#include <string>

#include "base/result.h"
#include "host/description.h"
#include "register/op_def.h"

namespace belay::host {

struct Registry {
  std::vector<std::pair<ops::OpDef, Place>> definitions;
  std::map<std::string, std::map<std::string, ops::OpAICoreConfig>> separate_configs;  // by operator and SoC
  std::map<std::string, Implementation> implementations;
  std::vector<TilingStruct> structs;

  // Null if nothing is registered under that type.
  const Implementation* find(const std::string& op_type) const;
  LibraryDescription describe() const;
};

// Runs the library's registrations, and so the author's code. A library stays loaded.
Result<const Registry*> load_library(const std::string& path);

// The newest first, ending with the registrations of the program itself.
std::vector<const Registry*> all_registries();

// In the first of those that has the type; null if none has.
const Implementation* find_implementation(const std::string& op_type);

}  // namespace belay::host
