// Tells a name that Belay lacks from an author's mistake. Belay lacks a name if CANN documents it, and if the compiler
// does not find it even with all of Belay's headers.
#pragma once

#include <span>
#include <string_view>

#include "toolchain/documented_names.h"

namespace belay::toolchain {

// kInLackingScope is for a name whose whole class or namespace is lacking.
enum class Support : uint8_t { kPresent, kLacking, kInLackingScope };

// One answer for each name. It runs the compiler once.
Result<std::vector<Support>> support_of(std::span<const DocumentedName> names);

struct CompileError {
  std::string_view place;  // FILE:LINE
  std::string_view message;
  std::string_view source_line;
};

struct LackingName {
  std::string place;
  std::string name;
  std::string family;
};

// Each at the first error that it causes.
Result<std::vector<LackingName>> lacking_names(std::span<const CompileError> errors);

}  // namespace belay::toolchain
