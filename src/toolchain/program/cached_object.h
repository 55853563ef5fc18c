// What `belay c++ -c` makes of a source, kept in the cache.
#pragma once

#include "base/file.h"
#include "toolchain/program/compiler_arguments.h"

namespace belay::toolchain {

// All paths are whole. The error has the compiler's messages. With `notes_refusals`, the object has CodeNotes.
Result<fs::path> cached_object(const fs::path& source, const Command& flags, bool notes_refusals = false);

}  // namespace belay::toolchain
