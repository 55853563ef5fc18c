// The names that CANN's documentation has, from share/belay/documented_names.txt.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace belay::toolchain {

struct DocumentedName {
  enum class Kind : uint8_t { kInNamespace, kMember, kHeader };

  std::string family;  // such as "the C API"
  Kind kind = Kind::kInNamespace;
  std::string scope;                // as C++ spells it; empty for the global namespace
  std::vector<std::string> owners;  // the scope without template arguments, and others that lead to it
  std::string name;
};

// In the order of the file.
Result<std::vector<DocumentedName>> documented_names();

}  // namespace belay::toolchain
