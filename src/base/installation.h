// Where this copy of Belay keeps its files.
#pragma once

#include "base/file.h"

namespace belay {

// The folder above bin/, lib/, include/ and share/, found from the loaded libbelay.so.
const fs::path& installation_prefix();

// $BELAY_CACHE_DIR, else belay/ in the user's cache folder.
fs::path cache_directory();

}  // namespace belay
