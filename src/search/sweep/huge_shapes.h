// Checks a kernel's offsets at shapes whose tensors 32 bits cannot index, and that no memory is there for.
#pragma once

#include "search/sweep/laboratory.h"

namespace belay::search {

// What it tries is left in the laboratory's runs for Manner::offsets_only().
void try_huge_shapes(Laboratory& laboratory, size_t variant);

}  // namespace belay::search
