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

// One line for each documented name or header among a compiler's errors that Belay does not support, if any.
std::string notes_on_lacking_names(std::string_view output);

}  // namespace belay::toolchain
